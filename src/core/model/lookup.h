/* What the kernel has said about the way between one of a port's addresses and other hosts. */
#ifndef CORE_MODEL_LOOKUP_H
#define CORE_MODEL_LOOKUP_H

#include "core/model/prefix.h"

#define FAR_ADDRESSES_MAX 8

/* The policy's `expect { reach }`. The list ends at the first that has no family. */
struct far_addresses {
	struct prefix address[FAR_ADDRESSES_MAX];
};

#define for_each_far_address(each, list) \
	for (const struct prefix *each = (list)->address; \
	     each < (list)->address + FAR_ADDRESSES_MAX && each->family; each++)

/* From LOOKUP_FILTERED on these are faults, each graver than the one before it. */
enum lookup_outcome {
	LOOKUP_NONE,
	LOOKUP_SUBNET,	   /* the address has no route beyond its own subnet */
	LOOKUP_ROUTED,	   /* packets for `destination` leave by the address's interface */
	LOOKUP_FILTERED,   /* they do, but rp_filter drops what comes back */
	LOOKUP_ANNOUNCED,  /* `other` puts the address into its own ARP requests */
	LOOKUP_CONTESTED,  /* `other` answers ARP for the address */
	LOOKUP_UNANSWERED, /* the address's own interface does not */
	LOOKUP_ASTRAY,	   /* packets for `destination` leave by `other` */
	LOOKUP_NO_ROUTE,   /* to `destination` */
	LOOKUP_NO_SOURCE,  /* the port has no address of `destination`'s family */
	LOOKUP_DOWN,	   /* the address's interface is set down */
	LOOKUP_DUPLICATE,  /* another host has the address; it keeps its GID all the same */
	/* These three are said only of a way's gateway. */
	LOOKUP_UNASKED, /* the kernel does not know whether it answers, and is not asking */
	LOOKUP_ASKED,	/* it has not answered yet */
	LOOKUP_SILENT,	/* it has had time enough */
	LOOKUP_OUTCOME_COUNT
};

enum lookup_trait {
	TRAIT_SHARED = BIT(0),	      /* another interface is in the address's subnet */
	TRAIT_STRICT = BIT(1),	      /* the interface has a strict rp_filter */
	TRAIT_NO_ARP = BIT(2),	      /* ARP is turned off on it */
	TRAIT_IGNORES = BIT(3),	      /* its arp_ignore keeps it from answering */
	TRAIT_OTHER_ANSWERS = BIT(4), /* `other` has its own arp_ignore, which ignores nothing */
	TRAIT_TWIN = BIT(5),	      /* `other` has the very same address */
	TRAIT_SPREAD = BIT(6),	      /* IPv6 has chosen `gateway` among several next hops */
};

/* It has no padding, as it is compared as memory. */
struct lookup {
	uint32_t index; /* of `interface`, which has the address `source` */
	uint8_t outcome, traits;
	struct prefix source, destination, gateway;
	char interface[16], other[16];
};

/* A member's standing in its bond. From MEMBER_BOND_DOWN on, it carries nothing and could not. */
enum membership {
	MEMBER_UNKNOWN, /* as in a team, whose state only its daemon has */
	MEMBER_ACTIVE,
	MEMBER_STANDBY,
	MEMBER_AGGREGATED,
	MEMBER_BOND_DOWN,
	MEMBER_TOO_FEW, /* the bond has fewer members than its min_links */
	MEMBER_FAILED,	/* the bond's monitor takes its link for down */
	MEMBER_NO_PARTNER,
	MEMBER_OUTSIDE, /* it is in an aggregator that the bond does not use */
	MEMBER_NOT_IN_STEP,
	MEMBERSHIP_COUNT
};

static inline bool lookup_failed(const struct lookup *lookup)
{
	return lookup->outcome > LOOKUP_ROUTED;
}

static inline bool lookup_leads_out(const struct lookup *lookup)
{
	return lookup->outcome == LOOKUP_ROUTED || lookup->outcome == LOOKUP_FILTERED;
}

/*
 * Whether a rail lacks the route that another has. Rails may each have a part of the fabric to
 * themselves, so any route will do, unless the other's spans this rail and its own leads elsewhere.
 */
bool lookup_lacks(const struct lookup *own, const struct lookup *other);

/* 0 for an empty list. */
uint32_t far_addresses_fingerprint(const struct far_addresses *list);
/* "192.0.2.1, 2001:db8::1". */
struct text describe_far_addresses(const struct far_addresses *list);
/* These names are stable, since recordings and the JSON hold them. NULL beyond the last. */
const char *lookup_outcome_name(enum lookup_outcome outcome);
const char *membership_name(enum membership membership);

#endif
