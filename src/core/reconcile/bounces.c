#include "core/reconcile/bounces.h"

void bounces_add(struct bounces *bounces, bool counted, msec_t now)
{
	msec_t *until = bounces->counted_until;

	bounces->expected_until = 0;
	bounces->recovering_until = now + BOUNCE_TIME_MAX;
	if (!counted)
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

bool bounces_take_setup_change(struct bounces *bounces, bool last)
{
	if (bounces->setup_changes >= SETUP_CHANGES)
		return false;
	bounces->setup_changes = last ? SETUP_CHANGES : bounces->setup_changes + 1;
	return true;
}

void bounces_end_setup(struct bounces *bounces)
{
	if (bounces->setup_changes > 0)
		bounces->setup_changes = SETUP_CHANGES;
}
