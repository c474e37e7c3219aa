/* Inside import/: one entry of NMState's `interfaces`, while it is read. */
#ifndef TOOLS_IMPORT_NMSTATE_H
#define TOOLS_IMPORT_NMSTATE_H

#include "tools/import/nodes.h"

struct interface {
	struct draft *draft;
	struct text name; /* printable */
	struct draft_port wishes;
};

/* Reads `ieee-8021Qaz`, a key that how-tos use but real NMState lacks. */
void read_qaz(struct interface *interface, struct node qaz);

#endif
