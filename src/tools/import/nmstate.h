/* Inside import/: one entry of NMState's `interfaces`, while it is read. */
#ifndef TOOLS_IMPORT_NMSTATE_H
#define TOOLS_IMPORT_NMSTATE_H

#include "tools/import/nodes.h"

struct interface {
	struct draft *draft;
	struct text name;     /* printable */
	int line[WISH_COUNT]; /* 0 if it does not set that */
	struct row value[WISH_COUNT];
};

static inline void interface_wish(struct interface *interface, int line, enum wish wish,
				  struct row row)
{
	interface->line[wish] = line;
	interface->value[wish] = row;
}

/* Reads `ieee-8021Qaz`, a key that how-tos use but real NMState lacks. */
void read_qaz(struct interface *interface, struct node qaz);

#endif
