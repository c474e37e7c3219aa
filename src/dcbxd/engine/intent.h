/* What the policy means the host to have and the host lacks: the findings that belong to no port.
 */
#ifndef DCBXD_ENGINE_INTENT_H
#define DCBXD_ENGINE_INTENT_H

#include <jansson.h>

#include "core/findings/host.h"

struct engine;

/* Zeroed, nothing is missing. */
struct intent {
	struct departed *departed;
	size_t departed_count;
	json_t *of_sections; /* the sections' findings, kept until a link or the policy changes */
};

/* A port has ceased to be one, and not by a reload. `bond` may be NULL. */
void intent_note_departure(struct intent *intent, const struct port_view *port, const char *bond,
			   enum departure how);
void intent_note_arrival(struct intent *intent, const struct link_info *link);
/* A link has come, gone or changed in a way that sections match on. */
void intent_note_links(struct intent *intent);
/* After a reload, no port is missed any more. */
void intent_forgive(struct intent *intent);
/* A new list. Each finding also has the `port` or the title that it is about, and its `role`. */
json_t *intent_findings(struct engine *engine);
void intent_clear(struct intent *intent);

#endif
