/* The PCIe links between a NIC and the root, from sysfs. */
#ifndef KERNEL_PCIE_H
#define KERNEL_PCIE_H

#include "core/model/counters.h"
#include "core/model/nic_state.h"

/* Sets the NIC's own link. The links above are read too with `whole`, or if that has changed. */
void pcie_read(const char *interface, bool whole, struct nic_state *state);

struct pcie_errors {
	bool counted;
	uint64_t corrected, uncorrected;
};

/* What AER has counted at both ends of each link. */
struct pcie_errors pcie_read_errors(const char *interface);

struct pcie_settings {
	unsigned max_read_request; /* in octets */
	bool relaxed_ordering;
	bool acs; /* a bridge above the NIC sends traffic between its devices up to the root */
};

/* False unless the interface has this PCI address and we have CAP_SYS_ADMIN, which dcbxd lacks. */
bool pcie_read_settings(const char *interface, const char *bus, struct pcie_settings *settings);

#endif
