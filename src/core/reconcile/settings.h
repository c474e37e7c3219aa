/* The settings beyond DCBX's three features, in the form in which a NIC holds them. */
#ifndef CORE_RECONCILE_SETTINGS_H
#define CORE_RECONCILE_SETTINGS_H

#include "core/drivers/driver.h"

/* The marks that RoCE's packets carry, and the congestion control on their priority. */
#define ITEMS_OF_MARKS \
	(BIT(ITEM_ECN_NP) | BIT(ITEM_ECN_RP) | BIT(ITEM_CNP_DSCP) | BIT(ITEM_CNP_PRIORITY) | \
	 BIT(ITEM_ROCE_MODE) | BIT(ITEM_TOS) | BIT(ITEM_VLAN_MAP))
/* What makes a priority lossless, and gives it traffic, a class and a buffer. */
#define ITEMS_OF_TABLES \
	(BIT(ITEM_MODE) | BIT(ITEM_PAUSE) | BIT(ITEM_COMMIT) | BIT(ITEM_APP) | BIT(ITEM_ETS) | \
	 BIT(ITEM_QUEUES) | BIT(ITEM_PFC) | BIT(ITEM_RATES) | BIT(ITEM_BUFFERS))
/* These name RoCE's priority or depend on it, and so move with it or not at all. */
#define ITEMS_OF_ROCE (ITEMS_OF_MARKS | ITEMS_OF_TABLES)

/* Whether this NIC has the setting, as far as we can write it. */
bool setting_available(const struct nic_state *nic, const struct driver *driver,
		       enum nic_item item);
/* The write that would give the NIC its wanted value, in the form that it would read back. */
struct nic_write setting_write(const struct nic_want *want, const struct nic_state *nic,
			       const struct driver *driver, enum nic_item item);
/* The NIC's present value, as if it were a write. */
struct nic_write setting_of(const struct nic_settings *settings, enum nic_item item);
void setting_store(struct nic_settings *settings, const struct nic_write *write);

#endif
