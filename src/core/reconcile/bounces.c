#include "core/reconcile/bounces.h"

/* A driver reports a link that its firmware has dropped within about this time. */
#define SUSPICION_TIME SECONDS(1)

void bounces_before_write(struct bounces *bounces, bool carrying, msec_t now)
{
	bounces->was_carrying =
		carrying || (bounces->was_carrying && now < bounces->recovering_until);
	bounces->suspected_until = 0;
}

void bounces_expect(struct bounces *bounces, msec_t until)
{
	bounces->expected_until = until;
}

void bounces_suspect(struct bounces *bounces, enum nic_item item, msec_t now)
{
	bounces->suspect = (uint8_t)item;
	bounces->suspected_until = now + SUSPICION_TIME;
}

bool bounces_expect_loss(const struct bounces *bounces, msec_t now)
{
	return now < later(bounces->expected_until, bounces->suspected_until);
}

item_set bounces_suspects(const struct bounces *bounces, msec_t now)
{
	return now < bounces->suspected_until ? ITEM_BIT(bounces->suspect) : 0;
}

void bounces_link_lost(struct bounces *bounces, bool by_us, bool carrying)
{
	bounces->link_down = bounces->lost_by_us = by_us;
	bounces->was_carrying |= by_us && carrying;
	bounces->may_restore |= !by_us;
	/* The port had recovered from our last write, so its bond need no longer wait for it. */
	if (!by_us && carrying)
		bounces->recovering_until = 0;
}

void bounces_link_back(struct bounces *bounces)
{
	bounces->link_down = false;
}

void bounces_pfc_restored(struct bounces *bounces)
{
	bounces->may_restore = false;
}

void bounces_pass_time(struct bounces *bounces, bool writing, msec_t now)
{
	if (now >= bounces->expected_until)
		bounces->expected_until = 0;
	if (now >= bounces->recovering_until && !writing)
		bounces->link_down = false;
}

void bounces_add(struct bounces *bounces, bool failed, msec_t now)
{
	msec_t *until = bounces->counted_until;

	bounces->expected_until = bounces->suspected_until = 0;
	bounces->recovering_until = now + BOUNCE_TIME_MAX;
	if (bounces->in_setup && !failed)
		return;
	memmove(until, until + 1, (BOUNCE_LIMIT - 1) * sizeof(*until));
	until[BOUNCE_LIMIT - 1] = now + BOUNCE_WINDOW;
	if (now < until[0] || bounces_stopped(bounces, now))
		bounces->stopped_until = now + BOUNCE_WINDOW;
}

void bounces_prolong_stop(struct bounces *bounces, msec_t now)
{
	if (bounces_stopped(bounces, now))
		bounces->stopped_until = now + BOUNCE_WINDOW;
}

void bounces_lift_limit(struct bounces *bounces)
{
	memset(bounces->counted_until, 0, sizeof(bounces->counted_until));
	bounces->stopped_until = 0;
}

void bounces_admit_change(struct bounces *bounces)
{
	bounces->in_setup = bounces->setup_changes < SETUP_CHANGES;
}

void bounces_begin_change(struct bounces *bounces, bool last)
{
	if (bounces->setup_changes < SETUP_CHANGES)
		bounces->setup_changes = last ? SETUP_CHANGES : bounces->setup_changes + 1;
}

void bounces_end_setup(struct bounces *bounces, bool at_rest)
{
	if (bounces->setup_changes > 0 || at_rest)
		bounces->setup_changes = SETUP_CHANGES;
	bounces->in_setup &= !at_rest;
}
