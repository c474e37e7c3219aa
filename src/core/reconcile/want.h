/* What lossless RoCE needs of a NIC beyond DCBX's three features: the value of each, and why. */
#ifndef CORE_RECONCILE_WANT_H
#define CORE_RECONCILE_WANT_H

#include "core/reconcile/reconcile.h"
#include "core/reconcile/settings.h"

/* All that is wanted of the NIC if it is to come to this target, from which it borrows. */
struct nic_want settings_want(const struct reconcile *reconcile, const struct reconcile_inputs *in,
			      const struct target *target);
/* Only for an item that settings_want() has set. */
struct text settings_reason(const struct endpoint *self, enum nic_item item);

#endif
