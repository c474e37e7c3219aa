/* Inside import/: one entry of NMState's `interfaces`, while it is read. */
#ifndef IMPORT_NMSTATE_H
#define IMPORT_NMSTATE_H

#include "import/nodes.h"

struct interface {
	struct draft *draft;
	struct text name; /* printable */
	struct draft_port wishes;
};

/* Reads `ieee-8021Qaz`, a key that how-tos use but real NMState lacks. */
void read_qaz(struct interface *interface, struct node qaz);

#endif
