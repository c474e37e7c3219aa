/* What the kernel says of a NIC, before dcbxd makes anything of it. It needs no privilege, but
 * finds more with it. */
#ifndef KERNEL_RAW_H
#define KERNEL_RAW_H

#include "core/model/nic_state.h"
#include "kernel/device.h"

struct raw_visitor {
	void (*dcbnl)(void *context, struct bytes reply);
	void (*statistic)(void *context, const char *name, uint64_t value);
	void (*file)(void *context, const char *path, const char *content);
	void *context;
};

void raw_read(struct device *device, const struct rdma_port *rdma,
	      const struct raw_visitor *visitor);

#endif
