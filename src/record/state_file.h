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

/* Inside record/: the parts of the state file. */
void put_saved_peer(json_t *json, const struct saved_peer *peer);
struct saved_peer read_saved_peer(const json_t *json);
json_t *evidence_to_json(const struct saved_state *saved);
bool evidence_from_json(const json_t *json, struct saved_state *saved);
json_t *gate_to_json(const struct saved_reconcile *saved);
bool gate_from_json(const json_t *json, struct saved_reconcile *saved);
json_t *commitment_to_json(const struct commitment *commitment);
bool commitment_from_json(const json_t *json, struct commitment *commitment);
void put_way_back(json_t *json, const struct saved_reconcile *saved);
void read_way_back(const json_t *json, struct saved_reconcile *saved);
/* Reads what 0.2.0 saved in its place. */
bool commitment_from_move(const json_t *move, struct saved_reconcile *saved);

#endif
