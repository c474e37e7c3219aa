/* Inside compare/: the state of one comparison, and its steps. */
#ifndef TOOLS_COMPARE_COMPARISON_H
#define TOOLS_COMPARE_COMPARISON_H

#include "tools/compare/fleet.h"

/* One port, or one host, that is unlike the others of its group in one respect. */
struct oddity {
	struct subject subject;
	const struct fleet_host *host;
	const struct fleet_port *port; /* NULL for one that is missing, and for the host's own */
	const char *name, *group;      /* of that port; both may be NULL */
	const char *value;
	const char *usual; /* what `others` have, or NULL if that goes without saying */
	size_t others;
	bool is_tally; /* the value is a total, and `usual` the median */
	trait_set consequences;
};

struct comparison {
	struct fleet *fleet;
	struct ports by_leaf, by_subnet;
	struct oddity *oddities;
	size_t oddity_count;
	json_t *differences;
	json_t *shared; /* the warnings that every port of a group has, as keys */
};

void comparison_add_oddity(struct comparison *c, struct oddity oddity);
/* Adds a difference that has no ports yet, and returns it. */
json_t *comparison_add(struct comparison *c, const char *key, const char *message);
/* `name` is NULL for the host as a whole. */
void difference_add_port(json_t *difference, const struct fleet_host *host, const char *name);
/* "4,095". */
struct text describe_count(unsigned long long count);
/* "; ETS and PFC differ too", or nothing. It also lists them in the difference, if there is one. */
struct text describe_consequences(trait_set consequences, json_t *keys);

/* Each of these takes the ports of one group, sorted by host. */
void compare_traits(struct comparison *c, struct ports group);
void compare_subnets(struct comparison *c, struct ports group);
void compare_tallies(struct comparison *c, struct ports group);
void compare_census(struct comparison *c, struct ports group);
/* After the steps above have run for all groups. */
void compare_findings(struct comparison *c, struct ports group);
void compare_host_findings(struct comparison *c);
/* Which dcbxd and which policy each host runs. */
void compare_host_facts(struct comparison *c);
void compare_cabling(struct comparison *c);
/* Turns the oddities into differences: one for a whole switch, a host, or many hosts. */
void comparison_blame(struct comparison *c);

#endif
