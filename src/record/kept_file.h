/*
 * The file that a port keeps across reboots: the values last agreed with the switch, the writes
 * that have proved to interrupt this NIC, and a pause. It is one JSON object, with a version.
 */
#ifndef RECORD_KEPT_FILE_H
#define RECORD_KEPT_FILE_H

#include <jansson.h>

#include "core/saved_state.h"

#define KEPT_VERSION 1

json_t *kept_to_json(const struct saved_state *saved, const struct link_info *link, bool paused);
/*
 * Reads it as the state of a port that has never run in this boot. Returns NULL, or what is wrong
 * with it. `saved` must be zeroed, and cleared afterwards either way.
 */
const char *kept_parse(struct bytes text, const struct link_info *link, struct saved_state *saved);

#endif
