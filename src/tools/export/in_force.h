/* What a port's values in force come to, in the terms that most export formats need. */
#ifndef TOOLS_EXPORT_IN_FORCE_H
#define TOOLS_EXPORT_IN_FORCE_H

#include "report/reader.h"

struct in_force {
	const char *name, *driver;
	struct dcb_values values;     /* ETS only if it is strict and ETS classes */
	struct nic_settings settings; /* those that the policy manages; rates by our classes */
	struct roce roce;
	bool manages_roce, trusts_dscp, ecn;
	uint32_t pause; /* the directions of global pause, or UNSET where they do not matter */
	uint32_t mtu;
};

/* Borrows from the port. values_clear() its values. */
struct in_force in_force_of(const struct reported_port *port);
/* Whether a policy, and so most other tools, can say this table. */
bool ets_is_plain(struct ets_tables ets);
uint8_t in_force_priority(const struct in_force *port, uint8_t dscp);
/* The comment that opens every export for equipment that it was never tried on. */
void print_caution(FILE *out, char comment, const char *equipment);

#endif
