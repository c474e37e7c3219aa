/*
 * The one place that polls ports and does what they ask for. Whatever tells a port something only
 * marks it dirty. Before the event loop waits again, this polls the dirty ports, tells the members
 * of a bond about each other, and hands the next write to the NIC process.
 */
#ifndef DCBXD_ENGINE_POLL_H
#define DCBXD_ENGINE_POLL_H

#include "dcbxd/engine/links.h"

void poll_init(struct engine *engine);
/* Polls the dirty ports now, for a caller whose next step depends on it. */
void poll_ports(struct engine *engine);
/* Compares the ports with each other now, if that is due at all. */
void poll_compare(struct engine *engine);
void poll_take_write_done(struct engine *engine, const struct write_result *result);
/* Does the last actions of a port that is about to be freed. */
void poll_last(struct engine_port *managed, bool say_goodbye);
void poll_clear(struct engine *engine);

#endif
