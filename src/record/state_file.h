/* A port's saved state as the text of its state file: one JSON object, with a version. */
#ifndef RECORD_STATE_FILE_H
#define RECORD_STATE_FILE_H

#include <jansson.h>

#include "core/saved_state.h"

#define STATE_VERSION 1
#define STATE_FILE_MAX 60000

json_t *state_to_json(const struct saved_state *saved);
/* NULL, or what is wrong with it. `saved` must be zeroed, and cleared afterwards either way. */
const char *state_from_json(const json_t *json, struct saved_state *saved);
const char *state_parse(struct bytes text, struct saved_state *saved);

/* Inside record/: the member "gate". */
json_t *gate_to_json(const struct saved_reconcile *saved);
bool gate_from_json(const json_t *json, struct saved_reconcile *saved);

#endif
