/* One port of core/, joined to its socket, its timer and the answers of the NIC process. */
#ifndef DCBXD_ENGINE_ENGINE_PORT_H
#define DCBXD_ENGINE_ENGINE_PORT_H

#include "dcbxd/engine/links.h"

struct engine_port *engine_port_new(struct engine *engine, uint32_t index);
void engine_port_retry(struct engine_port *managed);
/* Takes the descriptor in the delivery. */
void engine_port_start(struct link *link, struct delivery *attached);
void engine_port_take_readback(struct engine_port *managed, const struct message *message);
void engine_port_take_counters(struct engine_port *managed, struct bytes sample, bool glance);
void engine_port_take_survey(struct engine_port *managed, const struct survey *survey);
void engine_port_take_lost_routes(struct engine_port *managed, struct bytes line);
void engine_port_free(struct engine_port *managed, bool say_goodbye);

#endif
