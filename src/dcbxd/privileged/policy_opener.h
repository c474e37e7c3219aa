/*
 * A thread that opens the policy files for the engine, so that a reload never
 * waits for a driver. It reads them too, since the NIC process does not take the engine's word for
 * what the policy says.
 */
#ifndef DCBXD_PRIVILEGED_POLICY_OPENER_H
#define DCBXD_PRIVILEGED_POLICY_OPENER_H

#include <pthread.h>

#include "dcbxd/common/selection.h"

struct policy_opener {
	const struct options *options;
	int channel;
	pthread_mutex_t lock; /* guards `config` */
	struct config config;
	uint64_t
		compared; /* the fingerprint of the files that the engine last loaded or compared */
};

enum access { ACCESS_NONE, ACCESS_OBSERVE, ACCESS_WRITE };

void *policy_opener_run(void *opener);
/* What the command line and the policy that was last loaded allow on a link. Any thread may ask. */
enum access policy_opener_access(struct policy_opener *opener, const struct port_query *query);
/* The far addresses that the policy in force expects the port to reach. */
struct far_addresses policy_opener_reach(struct policy_opener *opener,
					 const struct port_query *query);

#endif
