/* What a write may do to a job. Only a short list of writes is harmless, and all else is not. */
#ifndef CORE_RECONCILE_HARM_H
#define CORE_RECONCILE_HARM_H

#include "core/drivers/driver.h"
#include "core/protocol/roce.h"

/* Zeroed, it is harmless. */
struct harm {
	bool disturbs;	     /* the write is not on the short list */
	bool interrupts;     /* the driver stops the queues for it, or drops the link */
	bool bond_wide;	     /* it acts on all members of the bond */
	uint8_t effects;     /* enum effect: what makes the kernel delete routes */
	uint32_t larger_mtu; /* the MTU that it raises the port to, or 0 */
};

/* All but `disturbs`, for which the write alone is not enough. */
struct harm harm_of_write(const struct nic_write *write, const struct nic_state *have);
/* `roce` is where the goal has RoCE, and `ledger` is as it was before the attempt. */
bool write_is_harmless(const struct attempt *attempt, const struct ledger *ledger,
		       const struct driver *driver, struct roce roce);

static inline struct harm harm_sum(struct harm a, struct harm b)
{
	return (struct harm){ a.disturbs || b.disturbs, a.interrupts || b.interrupts,
			      a.bond_wide || b.bond_wide, a.effects | b.effects,
			      (uint32_t)larger(a.larger_mtu, b.larger_mtu) };
}

#endif
