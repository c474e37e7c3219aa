/* Whether a port that is not in this network namespace is in another one, or no longer exists. */
#ifndef KERNEL_WHEREABOUTS_H
#define KERNEL_WHEREABOUTS_H

#include "core/model/link.h"

#define NAMESPACE_UNKNOWN UINT32_MAX

struct nl_sock;

enum whereabouts {
	IS_NOWHERE,
	IS_ELSEWHERE, /* and out of sight or set down, so that its carrier is not known */
	IS_ELSEWHERE_WITH_CARRIER,
	IS_ELSEWHERE_WITHOUT_CARRIER,
};

/* It crosses between the processes as it is, so any bit pattern is a value. */
struct sought_port {
	struct mac mac;
	uint8_t has_nic;
	uint8_t whereabouts; /* what was last known, and afterwards what was found */
	uint32_t namespace;  /* likewise, by its id here */
	char bus[LINK_BUS_SIZE];
};

void whereabouts_find(struct nl_sock *sock, struct sought_port *ports, size_t count);

#endif
