/* The settings beyond DCBX's three features, in the form in which a NIC holds them. */
#ifndef CORE_RECONCILE_SETTINGS_H
#define CORE_RECONCILE_SETTINGS_H

#include "core/drivers/driver.h"

/* Whether this NIC has the setting, as far as we can write it. */
bool setting_available(const struct nic_state *nic, const struct driver *driver,
		       enum nic_item item);
/* The write that would give the NIC its wanted value, in the form that it would read back. */
struct nic_write setting_write(const struct nic_want *want, const struct nic_state *nic,
			       const struct driver *driver, enum nic_item item);

#endif
