/* The ports that a request means: by name, by their bond's, by a glob, or by @role. */
#ifndef DCBXD_ENGINE_CHOICE_H
#define DCBXD_ENGINE_CHOICE_H

#include "dcbxd/engine/links.h"

/* They are in order of name. */
struct choice {
	struct engine_port **ports;
	size_t count;
	json_t *findings; /* those of the host that concern them */
};

/* Whether a request with these names, or with none, means that port. `bond` may be NULL. */
bool choice_takes(const json_t *names, const char *name, const char *bond, const char *role);
/* False if a name fits nothing, and the client has then been told. Call choice_clear() anyway. */
bool choice_make(struct choice *choice, struct engine *engine, const json_t *names,
		 struct client *client);
void choice_clear(struct choice *choice);

#endif
