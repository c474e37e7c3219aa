/*
 * Which interfaces answer ARP for an address. Linux takes an IPv4 address to be the whole host's,
 * so by default every interface on the segment answers for it, and a neighbour keeps any one
 * answer.
 */
#ifndef KERNEL_ARP_H
#define KERNEL_ARP_H

#include "core/model/lookup.h"
#include "kernel/stack.h"

#define ARP_FAR_HOSTS 16

/* Whether another live interface is in the subnet of `own`, and so on the same segment. */
bool arp_subnet_is_shared(const struct device *port, const struct stack *stack,
			  const struct lookup *own);
/* Whether an interface's rp_filter is strict, and whether its arp_ignore can keep it silent. */
bool arp_is_strict(const char *interface);
bool arp_may_ignore(const char *interface);
/*
 * Returns `own`, with the outcome of a fault unless the neighbour own.destination learns the
 * address from its own interface and from no other, even when the address sends to `far`: some
 * hosts behind one route, which may hash them to different interfaces. Sets *delicate if that rests
 * on a setting whose change no event tells.
 */
struct lookup arp_judge(const struct device *port, const struct stack *stack, struct lookup own,
			const struct prefix far[ARP_FAR_HOSTS], bool *delicate);

#endif
