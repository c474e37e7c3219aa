/*
 * Feeding a port's flight recorder, and handing over what it holds. These functions take a note
 * over. Give it to them before the port is told what the note says.
 */
#ifndef DCBXD_ENGINE_RECORDING_H
#define DCBXD_ENGINE_RECORDING_H

#include "dcbxd/engine/links.h"

void recording_begin(struct engine_port *managed, const struct saved_state *saved, msec_t now);
void recording_note(struct engine_port *managed, json_t *note);
/* After the port has been given a survey or its counters. */
void recording_use(struct engine_port *managed, bool surveyed);
/* After the port has been given the frame. `news`: it was not a mere repeat. */
void recording_frame(struct engine_port *managed, enum record_kind kind, struct bytes frame,
		     bool news, msec_t now);
void recording_export(const struct engine_port *managed, struct client *client);

#endif
