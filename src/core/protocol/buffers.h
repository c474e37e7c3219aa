/* How much receive buffer a lossless priority needs: enough for all that arrives after a pause. */
#ifndef CORE_PROTOCOL_BUFFERS_H
#define CORE_PROTOCOL_BUFFERS_H

#include "core/protocol/endpoint.h"

/* The policy's buffer mode, unless the cable length needs buffers that we size ourselves. */
enum buffer_mode buffer_mode_of(const struct endpoint *self);
/* In octets, for this port's speed, cable and MTU. 0 while the speed is not known. */
uint32_t headroom_for(const struct endpoint *self);
/*
 * Buffer 0 for the lossy priorities and one for each lossless priority, or one for them all where
 * the NIC has no room for more. False if the size cannot be told yet.
 */
bool buffers_for(const struct endpoint *self, uint8_t pfc, struct buffers *buffers);
/*
 * A driver with a headroom rule checks a new map against the old sizes. Where that would fail, this
 * replaces the wanted buffers with a first step that keeps the NIC's map and only makes room.
 */
void buffers_grow_first(struct buffers *wanted, const struct nic_state *have);
struct text describe_buffer_arithmetic(const struct endpoint *self);
/* Takes the NIC's size wherever that is the wanted one rounded down to a cell. */
void buffers_accept_rounding(struct buffers *wanted, const struct buffers *have);

#endif
