/*
 * Whether a port's gateways answer ARP or neighbour discovery, by the kernel's neighbour table. An
 * idle host has no entry there, and the mark of a failure outlasts the gateway's return, so the
 * kernel is made to ask as it would for a packet. A zeroed struct has no gateway.
 */
#ifndef KERNEL_GATEWAYS_H
#define KERNEL_GATEWAYS_H

#include "core/model/lookup.h"
#include "kernel/netlink.h"
#include "util/time.h"

#define GATEWAYS_MAX 8

struct gateways {
	struct gateway {
		struct lookup way;
		uint16_t seen; /* the state of its entry at the last gateways_judge() */
	} list[GATEWAYS_MAX];
	size_t count;
	msec_t unanswered_since; /* 0 unless an answer is missing */
	bool answered;		 /* there were gateways before then, and all answered */
};

/* Takes a way that has a gateway. False if there is no room for it. */
bool gateways_add(struct gateways *gateways, const struct lookup *way);
/*
 * The way whose gateway fares worst, with the outcome LOOKUP_UNASKED, LOOKUP_ASKED or
 * LOOKUP_SILENT. It is zeroed if all answer. Nothing is sent unless `may_ask`.
 */
struct lookup gateways_judge(struct gateways *gateways, struct nl_sock *sock, bool may_ask,
			     msec_t now);
/* Whether gateways_judge() would do and say nothing new. */
bool gateways_are_steady(const struct gateways *gateways, struct nl_sock *sock);
/*
 * Keeps from a socket the events in which the kernel ages or renews an entry. Each question causes
 * three of them, and none tells of an entry that somebody has set.
 */
void gateways_mute(struct nl_sock *events);

#endif
