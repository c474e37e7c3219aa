/*
 * Inside compare/: groups the hosts that share a set of leaves. A host whose set only lacks a leaf
 * of a group's, or has strayed from it, belongs to that group.
 */
#ifndef TOOLS_COMPARE_LEAF_GROUPS_H
#define TOOLS_COMPARE_LEAF_GROUPS_H

#include "tools/compare/fleet.h"

struct node {
	const struct fleet_host *host; /* NULL for a host that has none of the rails */
	struct ports rails;	       /* its own that have a leaf, sorted by that */
	size_t leaf_count;
	const char *leaves; /* the name of its set of leaves, or NULL */
	size_t alike;	    /* the hosts that have exactly that set */
	struct node *first; /* of its group, which has that node's leaves; NULL without a leaf */
	struct node *rival; /* the first of a group that it fits just as well, or NULL */

	/* Of a group's first node. */
	const char *last_name; /* among those that are alike */
	size_t shared;	       /* while a node is placed: that one's rails on these leaves */
};

/* The RoCE ports that `word` means, or for NULL those of the role that has most. free() `at`. */
struct ports leaf_groups_rails(const struct fleet *fleet, const char *word);
/* `rails` are sorted by host. Returns a node for each host, by its number. */
struct node *leaf_groups_find(struct fleet *fleet, struct ports rails);
void leaf_groups_free(const struct fleet *fleet, struct node *nodes);

#endif
