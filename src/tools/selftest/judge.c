/* Whether one write did what dcbxd foretold. An interruption that does not show is no difference: a
 * driver may only stop its queues. */
#include <string.h>

#include "core/model/describe.h"
#include "core/model/ets.h"
#include "core/reconcile/plan.h"
#include "core/reconcile/round.h"
#include "tools/selftest/selftest.h"

static struct text describe_reading(const struct nic_state *nic, enum nic_item item)
{
	struct nic_write value;

	if (!item_is_setting(item))
		return describe_value(&nic->values, item == ITEM_APP   ? FEATURE_APP
						    : item == ITEM_ETS ? FEATURE_ETS
								       : FEATURE_PFC);
	value = setting_of(&nic->settings, item);
	return describe_write_value(&value);
}

static struct text side_effect(const struct driver *driver, const struct nic_write *write,
			       const struct nic_state *before, const struct nic_state *after)
{
	struct nic_state expected = { 0 };
	struct text text = { 0 };

	nic_copy(&expected, before);
	forecast_write(&expected, write, driver);
	for_each_feature(f) {
		bool same = f == FEATURE_ETS
				    ? ets_equivalent(&expected.values.ets, &after->values.ets)
				    : values_agree(&expected.values, &after->values, f);

		if (!same && !text.len)
			text = text_of("afterwards %s is %s, where dcbxd expects %s",
				       nic_item_name(item_of_feature(f)),
				       describe_value(&after->values, f).s,
				       describe_value(&expected.values, f).s);
	}
	nic_clear(&expected);
	return text;
}

static struct text difference(const struct driver *driver, const struct nic_write *write,
			      const struct nic_state *before, const struct write_result *result,
			      struct sighting seen)
{
	if (seen.still_down)
		return text_of("the link has not come back");
	if (seen.closed && !write->closes_port)
		return text_of("the driver closed the port, which dcbxd does not expect");
	if (seen.dropped && write->bounce == BOUNCE_NONE)
		return text_of("the link dropped, which dcbxd does not expect");
	if (write_was_declined(write))
		return text_of("%s", "");
	if (result->error)
		return text_of("the write failed: %s%s%s", nic_error_text(result->error),
			       *result->reason ? "; " : "", text_escaped(result->reason).s);
	if (result->read_error)
		return text_of("the NIC cannot be read: %s", nic_error_text(result->read_error));
	if (!write_was_taken(write, &result->state))
		return text_of("it reads back as %s",
			       describe_reading(&result->state, write->item).s);
	return item_at(write->item)->via == VIA_FORMER
		       ? text_of("%s", "")
		       : side_effect(driver, write, before, &result->state);
}

struct trial trial_judge(const struct driver *driver, const struct nic_write *write,
			 const struct nic_state *before, const struct write_result *result,
			 struct sighting seen)
{
	struct nic_write made = *write;
	struct trial trial = { describe_write(write),
			       .outage = seen.dropped ? later(seen.outage, 1) : 0 };

	made.error = result->error;
	trial.difference = difference(driver, &made, before, result, seen);
	if (write_was_declined(&made))
		trial.outcome = text_of("the driver does not have it");
	else if (seen.dropped)
		trial.outcome = text_of("the link was down for %ju ms", (uintmax_t)trial.outage);
	else if (write->bounce != BOUNCE_NONE)
		trial.outcome = text_of("the link stayed up; to be safe, dcbxd still holds such a "
					"write during a job");
	return trial;
}
