/* Whether a value is within a NIC's limits, and the form in which that NIC takes it. */
#ifndef CORE_DRIVERS_FIT_H
#define CORE_DRIVERS_FIT_H

#include "core/drivers/driver.h"
#include "core/model/objection.h"

struct objection check_ets_fits(const struct ets_tables *ets, const struct nic_state *nic,
				const struct driver *driver);
/* `ets` is the table that will be in force beside it, or NULL if that is not ours to say. */
struct objection check_pfc_fits(uint8_t pfc, const struct ets_tables *ets,
				const struct nic_state *nic);

/* `ets` must have passed both checks. Some drivers' form depends on PFC and on the DSCP entries. */
struct ets_tables fit_ets(const struct ets_tables *ets, uint8_t pfc, const struct nic_state *nic,
			  const struct driver *driver);
/* For a driver that wants ETS before PFC: class 0 and one per lossless priority, equal shares. */
struct ets_tables ets_for_pfc(uint8_t pfc);
bool takes_entry(struct app_entry entry, const struct nic_state *nic, const struct driver *driver);
/* The entries of `want` that this driver can be asked to take. */
void fit_apps(struct app_set *fitted, const struct nic_want *want, const struct app_set *rejected,
	      const struct nic_state *nic, const struct driver *driver);

#endif
