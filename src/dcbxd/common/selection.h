/*
 * Decides from the command line and the policy which links are ports. The engine acts on the
 * answer. The NIC process decides again for itself before it hands over a socket or makes a write.
 */
#ifndef DCBXD_COMMON_SELECTION_H
#define DCBXD_COMMON_SELECTION_H

#include "config/config.h"
#include "dcbxd/common/options.h"

/* Completes a policy that has been read. With no file, only ports that are named are written to. */
void selection_finish(const struct options *options, struct config *config);
/* `bond` is the name of the link's bond, or NULL. */
struct port_query selection_query(const struct options *options, const struct link_info *link,
				  const char *bond);
/* False if the command line names ports, and this is not among them. */
bool selection_permits(const struct options *options, const struct port_query *query);
/* False if the link is not selected. Otherwise call policy_clear() on `policy` afterwards. */
bool selection_resolve(const struct options *options, const struct config *config,
		       const struct port_query *query, struct port_policy *policy);

#endif
