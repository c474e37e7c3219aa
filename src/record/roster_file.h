/*
 * The file that lists a host's ports across reboots, so that one that has gone is missed, and that
 * keeps their hardware faults. It is one JSON object, with a version.
 */
#ifndef RECORD_ROSTER_FILE_H
#define RECORD_ROSTER_FILE_H

#include <jansson.h>

#include "core/findings/faults.h"

#define ROSTER_VERSION 1
#define ROSTER_FILE_MAX ((size_t)4 * 1024 * 1024)

struct known_port {
	/* What a section matches on, the address and the bus. The rest is not stored. */
	struct link_info link;
	char bond[LINK_NAME_SIZE];
	struct faults faults; /* their times are on the wall clock */

	/* A lent port cannot be judged, so its last state in this boot stands. */
	bool lent;
	struct finding_set errors;
	msec_t dark_at; /* when its lack of a carrier becomes an error, or 0 */
	json_t *roce;	/* from report_roce(), or NULL */
};

/* Fingerprints that tell this host from others, and this boot from others. 0 if it is not known. */
struct machine {
	uint64_t board, boot;
};

struct known_ports {
	struct known_port *port;
	size_t count;
};

/* Its `errors`, `dark_at` and `roce`. */
void known_port_forget_state(struct known_port *port);
json_t *known_port_to_json(const struct known_port *port);
/* Takes over `ports`, a list of the above. */
json_t *roster_to_json(json_t *ports, struct machine machine);
/* Returns NULL, or what is wrong with the file, and then there are no ports. */
const char *roster_parse(struct bytes text, struct machine machine, struct known_ports *ports);
void known_ports_clear(struct known_ports *ports);

#endif
