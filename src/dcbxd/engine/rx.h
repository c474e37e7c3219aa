/*
 * Takes a port's frames from its socket. A lone frame is taken at once. A flood gets a bounded
 * turn, which leaves the other ports their share. A fast run of repeats is collected every few
 * milliseconds, since waking up costs far more than a repeat does.
 */
#ifndef DCBXD_ENGINE_RX_H
#define DCBXD_ENGINE_RX_H

#include "dcbxd/engine/links.h"

/* Between these, frames on `packet_fd` reach the port. The socket stays the caller's. */
void rx_start(struct engine_port *managed);
void rx_stop(struct engine_port *managed);

#endif
