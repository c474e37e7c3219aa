/* One real NIC, for a program that reads and writes it without the daemon. Every call may wait. */
#ifndef TOOLS_SELFTEST_NIC_H
#define TOOLS_SELFTEST_NIC_H

#include "core/model/survey.h"
#include "kernel/addresses.h"
#include "kernel/ethtool.h"
#include "kernel/inventory.h"
#include "kernel/nic_io.h"

struct tested_nic {
	struct device device;
	struct link_info link;
	struct nic_state state; /* as last read */
	struct nic_memory memory;
	struct nl_sock *events;
	struct inventory *inventory;
	struct ethtool_requests ethtool;
	struct address_list addresses;
	struct u64map no_ports;
};

/* What a write was seen to do. */
struct sighting {
	bool dropped, closed;
	bool still_down;
	msec_t outage;
};

/* `nic` must stay where it is. Call tested_nic_close() whatever this returns. */
unsigned tested_nic_open(struct tested_nic *nic, const char *name);
/* Each brings `link`, or both that and `state`, up to date. */
unsigned tested_nic_look(struct tested_nic *nic);
unsigned tested_nic_read(struct tested_nic *nic);
struct survey tested_nic_survey(struct tested_nic *nic);
/* Makes the write, reads the NIC back, and watches the link for `watch`, or until it is back. */
struct sighting tested_nic_write(struct tested_nic *nic, const struct nic_write *write,
				 msec_t watch, struct write_result *result);
void tested_nic_rest(msec_t duration);
void tested_nic_close(struct tested_nic *nic);

#endif
