/*
 * Trying a NIC against what dcbxd believes of its driver. A port of the daemon's own kind is given
 * one policy after another and is then rolled back, so the writes are those that dcbxd would make.
 */
#ifndef TOOLS_SELFTEST_SELFTEST_H
#define TOOLS_SELFTEST_SELFTEST_H

#include "tools/selftest/nic.h"

/* One write, and what came of it. `difference` is empty if all was as believed. */
struct trial {
	struct text write, outcome, difference;
	msec_t outage; /* 0 unless the link dropped */
	bool restoring;
};

struct selftest_observer {
	void (*tried)(void *context, const struct trial *trial);
	bool (*interrupted)(void *context);
	void *context;
};

struct selftest_result {
	size_t writes, differences;
	struct text cut_short; /* why not everything was tried, or empty */
	bool restored;
};

/* Why the port must not be tested now, or empty. It takes a second, to measure the traffic. */
struct text selftest_objection(struct tested_nic *nic);
/* The part of that which asks whether somebody may be logged in by the port. */
struct text login_objection(struct tested_nic *nic);
struct selftest_result selftest_run(struct tested_nic *nic,
				    const struct selftest_observer *observer);

/* judge.c. `before` is the reading that the write was planned on. */
struct trial trial_judge(const struct driver *driver, const struct nic_write *write,
			 const struct nic_state *before, const struct write_result *result,
			 struct sighting seen);

#endif
