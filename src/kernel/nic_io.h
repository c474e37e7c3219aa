/* A whole NIC, read and written through whichever of the kernel's interfaces each item needs. */
#ifndef KERNEL_NIC_IO_H
#define KERNEL_NIC_IO_H

#include "kernel/former.h"
#include "kernel/functions.h"
#include "kernel/gids.h"

/* The parts of a reading that take many calls. What dcbnl and ethtool show is always read. */
enum nic_part {
	PART_HOST = BIT(0), /* its RDMA device, the vendor's script, and PCIe up to the root */
	PART_MARKS = BIT(1),
	PART_VLANS = BIT(2),
	PART_FUNCTIONS = BIT(3), /* all of them, and not only those that are known to be stale */
	PART_PATH = BIT(4),
	ALL_PARTS = BIT(5) - 1,
};

/* What is kept from one reading of a NIC to the next. It starts zeroed. */
struct nic_memory {
	struct functions functions;
	struct gid_search gids;
	struct former former;
};

/*
 * Reads `parts` anew into `state`, which is zeroed or holds the last reading without its entries.
 * Whatever the driver lacks is left absent, and the routes are left alone. A failure zeroes it.
 */
unsigned nic_read(struct device *device, unsigned parts, struct nic_memory *memory,
		  struct nic_state *state);
unsigned nic_write(struct device *device, const struct nic_write *write, struct nic_memory *memory,
		   const struct nic_state *have);
/* The parts that a write can change. */
unsigned nic_parts_written(const struct nic_write *write);
void nic_memory_clear(struct nic_memory *memory);

#endif
