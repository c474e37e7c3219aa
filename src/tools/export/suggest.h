/* `dcbctl suggest`: a commented policy for this host, from what the daemon sees of its ports. */
#ifndef TOOLS_EXPORT_SUGGEST_H
#define TOOLS_EXPORT_SUGGEST_H

#include "report/reader.h"

struct suggest_request {
	const struct reported_ports *ports;
	const char *profile;   /* the operator's choice for RoCE's ports, or NULL */
	const json_t *preview; /* the ports with the writes that this policy would cause, or NULL */
};

/* free() the text. */
char *suggest_policy(const struct suggest_request *request);

/* Inside export/. A port by itself or a bond's members, which get one section. */
struct unit {
	const char *name;
	struct reported_ports members;
};

enum purpose { PURPOSE_ROCE, PURPOSE_PLAIN, PURPOSE_UNKNOWN };

/* What a section is to say. `why` has a sentence for each choice. */
struct advice {
	enum purpose purpose;
	const char *role, *profile;
	uint32_t mtu, speed; /* 0 for no key */
	uint8_t lossless;    /* the priorities for the guards, or 0 */
	uint8_t priority;
	uint8_t dscp; /* the one in use, unless it is the priority's usual one; or 0 */
	struct text peers;
	struct text why[4];
};

struct advice advise(const struct unit *unit, const struct suggest_request *request);

#endif
