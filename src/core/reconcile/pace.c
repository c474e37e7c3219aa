#include "core/reconcile/pace.h"

static msec_t token_at(const struct pace *pace)
{
	return bucket_ready_at(pace->bucket, ROUND_BUCKET_DEPTH, ROUND_BUCKET_REFILL);
}

void pace_change(struct pace *pace, msec_t now)
{
	if (!pace->paid_due)
		pace->first_change_at = now;
	pace->paid_due = true;
	pace->last_change_at = now;
	pace->starved = token_at(pace) > now + DEBOUNCE_TIME_MAX;
}

void pace_free_round(struct pace *pace, msec_t at)
{
	pace->free_at = pace->free_due ? earlier(pace->free_at, at) : at;
	pace->free_due = true;
}

void pace_hurry(struct pace *pace, msec_t now)
{
	if (!pace_is_due(pace))
		return;
	pace_idle(pace);
	pace_free_round(pace, now);
}

void pace_idle(struct pace *pace)
{
	pace->free_due = pace->paid_due = pace->starved = false;
}

void pace_reset(struct pace *pace)
{
	*pace = (struct pace){ 0 };
}

msec_t pace_round_due(const struct pace *pace)
{
	msec_t quiet_at = earlier(pace->last_change_at + DEBOUNCE_TIME,
				  pace->first_change_at + DEBOUNCE_TIME_MAX);
	msec_t paid = pace->paid_due ? later(quiet_at, token_at(pace)) : NEVER;

	/*
	 * A round that skips the rate limit must not write a peer's change before that has settled.
	 */
	if (!pace->free_due || (pace->paid_due && !pace->starved))
		return paid;
	return earlier(pace->free_at, paid);
}

void pace_start_round(struct pace *pace, msec_t now)
{
	pace->free_due = false;
	if (!pace->paid_due || now < token_at(pace))
		return;
	bucket_take(&pace->bucket, ROUND_BUCKET_REFILL, now);
	pace_idle(pace);
}

void pace_end_round(struct pace *pace, bool failed, msec_t now)
{
	msec_t wait = SECONDS(1) << pace->failures;

	if (!failed) {
		pace->failures = 0;
		return;
	}
	if (wait < RETRY_MAX)
		pace->failures++;
	pace_free_round(pace, now + earlier(wait, RETRY_MAX));
}
