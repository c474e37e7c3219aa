/* `dcbctl suggest`: a commented policy for this host, from what the daemon sees of its ports. */
#ifndef TOOLS_EXPORT_SUGGEST_H
#define TOOLS_EXPORT_SUGGEST_H

#include "report/reader.h"

struct suggest_request {
	const struct reported_ports *ports;
	const char *profile;   /* the operator's choice for RoCE's ports, or NULL */
	const json_t *present; /* the reply to `policy`, or NULL */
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

enum { WHY_PURPOSE, WHY_SICK, WHY_FIRMWARE, WHY_PROFILE, WHY_KEPT, WHY_MTU, WHY_EXPECT, WHY_COUNT };

/* What a section is to say. `why` has the sentences for each choice. */
struct advice {
	enum purpose purpose;
	const char *role;
	const char *profile;  /* NULL to leave the NIC's classes as they are */
	const char *firmware; /* the key that deals with its agent, or NULL */
	uint32_t mtu, speed;  /* 0 for no key */
	uint8_t lossless;     /* the priorities for the guards, or 0 */
	uint8_t priority;
	bool strays; /* its switch has RoCE elsewhere than most; a policy that said so would hide
			that */
	bool works;  /* the NIC has RoCE lossless, and the switch does not put it elsewhere */
	struct text roce_keys, peers;
	struct text why[WHY_COUNT];
};

/* advice.c: what the unit is for, and what is expected of it. */
struct advice advise(const struct unit *unit, const struct suggest_request *request);
/* advice_qos.c. `port` is the one whose offer and NIC are gone by, and `chosen` the operator's
 * profile. */
uint8_t advised_priority(const struct reported_port *port);
void advise_qos(struct advice *advice, const struct reported_port *port, const char *chosen);
void advise_mtu(struct advice *advice, const struct unit *unit, const struct reported_port *model);

#endif
