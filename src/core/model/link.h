/* What the kernel says about an interface and about the host, as far as core/ needs to know. */
#ifndef CORE_MODEL_LINK_H
#define CORE_MODEL_LINK_H

#include "wire/ether.h"

#define LINK_NAME_SIZE 32 /* the kernel's names, and a MAC address in a replay */
#define LINK_DRIVER_SIZE 32
#define LINK_BUS_SIZE 32

enum link_kind {
	LINK_PHYSICAL,
	LINK_FUNCTION, /* a VF or a representor */
	LINK_VETH,
	LINK_BOND, /* or team; its name stands for its members */
	LINK_VIRTUAL,
	LINK_KIND_COUNT
};

struct link_info {
	uint32_t index;
	char name[LINK_NAME_SIZE];
	char driver[LINK_DRIVER_SIZE];
	char bus[LINK_BUS_SIZE];
	struct mac mac; /* the permanent one, since a bond's members all carry the bond's */
	uint8_t kind;
	bool can_dcb;
	bool has_roce; /* of a physical port without DCB: it has, or has had, a RoCE device */
	/* Identifies the physical PCI function, also that of a VF. 0 if it is not known. */
	uint32_t physfn;
	/* Physical functions that have one socket for a cable have the same. 0 if it is not known.
	 */
	uint32_t wire;
	uint32_t leader; /* the index of the function that runs DCB for that wire, if it is another
			  */
	uint8_t number;	 /* of the port on its card, from 1; 0 if it is not known */
	bool up;	 /* has carrier */
	bool disabled;	 /* it was set down */
	uint32_t carrier_downs; /* counts the flaps that were too quick for an event of their own */
	uint32_t mtu;
	uint32_t master; /* the index of its bond or bridge, or 0 */
	bool bonded;
	bool carrying; /* of a bond's member: the bond sends traffic through it, or could at once */
};

struct ip_address {
	uint8_t family; /* IANA's number; 0 for none */
	uint8_t octet[16];
	uint8_t prefix_length;
	uint8_t duplicate; /* IPv6 has found that another host has it, and does not use it */
	uint32_t index;	   /* of the interface that has it */
};

struct host_info {
	char name[256];
	char description[256];
};

/* A real device, as opposed to a veth, which negotiates with nothing to program. */
static inline bool link_has_nic(const struct link_info *link)
{
	return link->can_dcb || link->kind == LINK_PHYSICAL || link->kind == LINK_FUNCTION;
}

/* A NIC whose PFC we can neither set nor see. */
static inline bool link_lacks_dcb(const struct link_info *link)
{
	return link_has_nic(link) && !link->can_dcb;
}

/* A VF of a port on this host. In a guest, a VF passes for a physical port. */
static inline bool link_is_vf(const struct link_info *link)
{
	return link->kind == LINK_FUNCTION && link->physfn && !link->can_dcb;
}

static inline bool link_is_vf_of(const struct link_info *link, const struct link_info *port)
{
	return link_is_vf(link) && port->kind == LINK_PHYSICAL && link->physfn == port->physfn;
}

/* Its traffic is as lossless as another port of this host makes it. */
static inline bool link_has_parent(const struct link_info *link)
{
	return link_is_vf(link) || link->leader;
}

static inline bool link_shares_wire(const struct link_info *link, const struct link_info *other)
{
	return link->wire && link->wire == other->wire && link->index != other->index;
}

#endif
