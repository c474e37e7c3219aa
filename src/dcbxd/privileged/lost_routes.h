/*
 * The commands that restore what our writes to one port have deleted. They go into a file before
 * the write, so that neither a restart nor a kill loses them. Each leaves the file once its asset
 * is back, or has plainly survived. The operator waives them all by deleting the file.
 */
#ifndef DCBXD_PRIVILEGED_LOST_ROUTES_H
#define DCBXD_PRIVILEGED_LOST_ROUTES_H

#include "kernel/inventory.h"
#include "util/time.h"

/* Zeroed, it is empty and has no file. */
struct lost_routes {
	char *path;
	struct lost_command {
		uint64_t key;
		char *text;
		bool missing; /* some asset was missing at the last review */
	} * command;
	size_t count;
	msec_t watch_until; /* until then, the kernel may still delete assets */
	unsigned effects;   /* of the writes that are being watched */
	bool saved;
	struct text *line; /* what restores the missing ones; NULL if there are none */
};

/* Takes up what an earlier daemon has left in this file. */
void lost_routes_open(struct lost_routes *lost, const char *path, msec_t now);
/*
 * Notes what a write with these effects is about to delete, as of the last routes_count(). It
 * returns the error if the file could not be written.
 */
unsigned lost_routes_expect(struct lost_routes *lost, const struct inventory *inventory,
			    unsigned effects, msec_t now);
/* Looks at what is missing, in an inventory that is current. True if `line` has changed. */
bool lost_routes_review(struct lost_routes *lost, const struct inventory *inventory, msec_t now);
/* Whether a review is due although the inventory has not changed. */
bool lost_routes_due(const struct lost_routes *lost);
/* The file stays. */
void lost_routes_clear(struct lost_routes *lost);

#endif
