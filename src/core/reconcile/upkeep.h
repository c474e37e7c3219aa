/*
 * What the reconciler knows of a NIC and is doing to it, as others may read it. It borrows from the
 * reconciler, and holds none of its machinery: no round, no pace and no commitment.
 */
#ifndef CORE_RECONCILE_UPKEEP_H
#define CORE_RECONCILE_UPKEEP_H

#include "core/reconcile/decision.h"
#include "core/reconcile/wanted.h"
#include "core/reconcile/way_back.h"

struct nic_stats {
	uint32_t rounds, writes, failures, bounces, drifts, resets;
};

/* The other managed members of its bond, as one member sees them. Zeroed, they are no hindrance. */
struct bond_view {
	msec_t busy_until;    /* one is being interrupted, or does not carry traffic again yet */
	struct places places; /* of RoCE on those that work, and share this member's RDMA device */
	bool mtu_differs;     /* another one has an MTU that is not this member's */
};

struct nic_errors {
	uint16_t write[ITEM_COUNT], read;
	char *reason; /* the last that the kernel gave for an error, made printable; or NULL */
	uint8_t reason_item;
};

struct upkeep {
	const struct ledger *ledger;
	const struct use *use;
	const struct decision *decision;
	const struct goal *committed;
	const struct nic_stats *stats;
	const struct bond_view *bond;
	const struct nic_errors *errors;
	struct roce roce;    /* where the NIC has RoCE, which lags while a move is pending */
	uint16_t frame_size; /* the last that the neighbours advertised; 0 for none */
	const struct way_back *way_back; /* NULL unless a rollback is under way */
	enum hands hands;
	bool has_written;	/* since the boot, or since the last rollback */
	bool in_round, reading; /* a round of writes is under way, and it still reads the NIC */
	bool admitted, moving;	/* a change of RoCE's group is committed, and it has begun */
	bool rate_limited;	/* a round waits because there have been too many */
	bool bounce_expected, bouncing; /* our write is about to take the link down, or has */
	bool reset_suspected;		/* the link has been down since the last read */
	msec_t held_since;		/* 0 unless a change is held */
	msec_t stopped_until;		/* the limit on bounces stops new changes until then */
	msec_t bond_waits_until; /* no other member of its bond may be interrupted until then */
	msec_t drifted_at;
	item_set drifted; /* what something else changed then */
};

/* The error in words, with the kernel's own reason if it gave one for this item. */
struct text describe_write_error(const struct nic_errors *errors, enum nic_item item,
				 unsigned error);

#endif
