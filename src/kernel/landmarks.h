/*
 * For each device, a few of the routes that lead out of it, whoever has made them. They only say
 * which destinations are worth asking the kernel about, so one that is out of date does no harm.
 * The shortest prefixes are kept. A zeroed map is empty.
 */
#ifndef KERNEL_LANDMARKS_H
#define KERNEL_LANDMARKS_H

#include "core/model/prefix.h"
#include "kernel/asset.h"

/* For each family of each device. */
#define LANDMARKS_MAX 8

struct landmark {
	uint64_t key; /* the asset's */
	struct prefix destination, gateway;
	bool connected; /* the kernel made it for an address */
	bool offered;	/* it is a default route that DHCP or a router has handed out */
};

struct landmarks {
	struct landmark mark[LANDMARKS_MAX];
	size_t count;
	bool more;    /* some were left out */
	bool changed; /* by an event since then, so one of those may be better than all that are
			 here */
};

/* NULL if the device has had none. */
const struct landmarks *landmarks_of(const struct u64map *map, uint32_t index, uint8_t family);
/* Takes one hop of a route that was dumped, added or deleted. */
void landmarks_note(struct u64map *map, const struct asset *route, const struct hop *hop);
void landmarks_forget(struct u64map *map, uint32_t index);
void landmarks_clear(struct u64map *map);

#endif
