/* What lossless RoCE needs of a NIC beyond DCBX's three features: the value of each, and why. */
#ifndef CORE_RECONCILE_WANT_H
#define CORE_RECONCILE_WANT_H

#include "core/reconcile/move.h"
#include "core/reconcile/settings.h"

struct port;

/* All that is wanted of the NIC if it is to come to this target, from which it borrows. */
struct nic_want settings_want(const struct port *port, const struct target *target);
/* The policy's buffer mode, unless the cable length needs buffers that we size ourselves. */
enum buffer_mode settings_buffer_mode(const struct port *port);
/* Only for an item that settings_want() has set. */
struct text settings_reason(const struct port *port, enum nic_item item);

#endif
