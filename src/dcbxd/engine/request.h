/* One line from a control client, checked. docs/formats.md has the format. */
#ifndef DCBXD_ENGINE_REQUEST_H
#define DCBXD_ENGINE_REQUEST_H

#include <jansson.h>

#include "util/text.h"

struct request {
	json_t *json;
	const char *command;
	const json_t *ports; /* a list of strings, or NULL */
	/* These are set if the request is refused. */
	const char *code;
	struct text problem;
};

/* Call request_clear() afterwards, whatever it returns. */
bool request_parse(struct bytes line, struct request *request);
void request_clear(struct request *request);

#endif
