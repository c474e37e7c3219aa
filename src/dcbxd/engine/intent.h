/* The findings that belong to no port: what the policy expects and the host lacks. */
#ifndef DCBXD_ENGINE_INTENT_H
#define DCBXD_ENGINE_INTENT_H

#include <jansson.h>

#include "core/findings/host.h"

struct config;
struct engine;

/* Zeroed, it is ready for use. */
struct intent {
	json_t *of_sections; /* the sections' findings, kept until a link or the policy changes */
};

/* A link or the roster has changed in a way that sections match on. */
static inline void intent_note_links(struct intent *intent)
{
	json_decref(intent->of_sections);
	intent->of_sections = NULL;
}

/*
 * A new list. Each finding also has the `port` or the title that it is about, and its `role`. One
 * about a port of the roster has its `mac` and `bond`, and `port-lent` has what is known as `lent`.
 */
json_t *intent_findings(struct engine *engine);
/* A new list of the warnings about a policy that is valid, but probably not meant. */
json_t *intent_warnings(const struct config *config);
/* The same for a policy that is not loaded, with what it names and the host lacks. */
json_t *intent_foresee(const struct engine *engine, const struct config *config);

#endif
