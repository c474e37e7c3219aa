/* Findings from the NIC's counters. They are read every few seconds, so a short storm is missed. */
#include "core/dcb/describe.h"
#include "core/findings/findings.h"

#define READINGS_WITHOUT_CNP 3

static const struct direction {
	enum counter pauses, time;
	const char *who, *fix;
} directions[] = {
	{ COUNTER_PAUSES_RECEIVED, COUNTER_PAUSED_US, "The switch pauses us",
	  "Find the congested or stalled port behind the switch, and turn on its PFC watchdog and "
	  "ECN." },
	{ COUNTER_PAUSES_SENT, COUNTER_PAUSING_US, "We pause the switch",
	  "This host does not keep up: check its PCIe link and its application, and set 'pfc { "
	  "storm-guard = auto }'." },
};

/* Time is the better measure where a driver counts it: many short pauses may cost little. */
static bool storms(const struct port_view *port, const struct direction *d, unsigned slot,
		   struct text *how)
{
	const struct port_policy *policy = port->self.policy;
	double rate;

	if (counters_rate(port->counters, d->time, slot, &rate)) {
		*how = text_of("%.0f %% of the time; the limit is %u %%", rate / 1e4,
			       policy->storm_time);
		return rate / 1e4 > policy->storm_time;
	}
	if (slot == WHOLE_PORT && counted_by_priority(&port->counters->latest, d->time))
		return false;
	counters_rate(port->counters, d->pauses, slot, &rate);
	*how = text_of("%.0f times a second; the limit is %u", rate, policy->storm_rate);
	return rate > policy->storm_rate;
}

static bool pause_storm(const struct port_view *port, msec_t now, struct finding *f)
{
	struct text how;

	for (size_t d = 0; port->counters && d < COUNT_OF(directions); d++) {
		for (unsigned slot = 0; slot < COUNTER_SLOTS; slot++) {
			if (!storms(port, &directions[d], slot, &how))
				continue;
			text_add(&f->evidence, "%s%s %s.", directions[d].who,
				 slot == WHOLE_PORT ? "" : text_of(" on priority %u", slot).s,
				 how.s);
			return finding_fix(f, "%s", directions[d].fix);
		}
	}
	return false;
}

static bool lossless_discards(const struct port_view *port, msec_t now, struct finding *f)
{
	uint8_t priorities = port->counters ? port->counters->discarding : 0;

	if (!priorities)
		return false;
	text_add(&f->evidence,
		 "Priority %s is lossless, yet the NIC has discarded frames on it within a minute: "
		 "%ju so far.",
		 describe_priorities(priorities).s,
		 (uintmax_t)port->counters->latest.value[COUNTER_DISCARDS][lowest_bit(priorities)]);
	return finding_fix(f, "Check that the switch obeys our pauses; then set 'buffers = auto' "
			      "and the true 'cable-length'.");
}

static bool pauses_without_cnp(const struct port_view *port, msec_t now, struct finding *f)
{
	if (!port->counters || port->counters->paused_without_cnp < READINGS_WITHOUT_CNP)
		return false;
	text_add(&f->evidence, "The switch keeps pausing us, and no congestion notification "
			       "arrives, so PFC does all the work.");
	return finding_fix(f, "Turn on ECN for RoCE's class on the switches, with thresholds below "
			      "the point where they pause.");
}

static const struct finding_rule rules[] = {
	{ "pause-storm", LEVEL_ERROR, pause_storm },
	{ "lossless-discards", LEVEL_ERROR, lossless_discards },
	{ "pauses-without-cnp", LEVEL_WARNING, pauses_without_cnp },
};

const struct finding_topic findings_of_counters = { rules, COUNT_OF(rules) };
