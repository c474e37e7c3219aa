#include "core/findings/faults.h"

#include "core/findings/judging.h"
#include "core/model/describe.h"

/* A link makes errors while it trains, and some NICs drop it this long after a new MTU. */
#define SETTLING_TIME SECONDS(3)
/* The kernel reports a lost carrier up to a second after the errors that the loss has caused. */
#define DOUBT_TIME SECONDS(1)

static const struct {
	enum finding_id id;
	msec_t quiet; /* the count starts again after this long without an addition */
} kinds[FAULT_COUNT] = {
	[FAULT_LINK_ERRORS] = { FINDING_LINK_ERRORS, SECONDS(60) },
	[FAULT_FLAPS] = { FINDING_LINK_FLAPPING, SECONDS(300) },
	[FAULT_DISCARDS] = { FINDING_LOSSLESS_DISCARDS, SECONDS(60) },
};

enum finding_id fault_finding(enum fault fault)
{
	return kinds[fault].id;
}

const char *fault_name(enum fault fault)
{
	return finding_name(kinds[fault].id);
}

bool faults_any(const struct faults *faults)
{
	bool any = false;

	for (enum fault fault = 0; fault < FAULT_COUNT; fault++)
		any |= faults->fault[fault].count > 0;
	return any;
}

/* `since` is the earliest moment at which they may have happened. */
static void suspect(struct burst *burst, uint64_t count, msec_t since, msec_t now)
{
	if (!count || since < burst->excused_until)
		return;
	if (!burst->doubtful)
		burst->sure_at = now + DOUBT_TIME;
	burst->doubtful += count;
}

static void excuse(struct burst *burst, msec_t until)
{
	burst->doubtful = 0;
	burst->excused_until = until;
}

void faults_note_link(struct fault_watch *watch, const struct link_info *before,
		      const struct link_info *link, uint32_t flaps, msec_t now)
{
	bool reconfigured = link->mtu != before->mtu || link->master != before->master ||
			    link->disabled != before->disabled;

	if (reconfigured || link->up != before->up || link->carrier_downs > before->carrier_downs) {
		excuse(&watch->burst[FAULT_LINK_ERRORS], now + SETTLING_TIME);
		excuse(&watch->burst[FAULT_DISCARDS], now);
	}
	if (reconfigured)
		excuse(&watch->burst[FAULT_FLAPS], now + SETTLING_TIME);
	suspect(&watch->burst[FAULT_FLAPS], flaps, now, now);
}

void faults_note_counters(struct fault_watch *watch, const struct counters *counters, bool up,
			  uint8_t lossless, msec_t now)
{
	struct burst *discards = &watch->burst[FAULT_DISCARDS];
	uint8_t throughout = lossless & watch->lossless;

	watch->lossless = lossless;
	if (!up)
		return;
	/* An uncorrectable block damages a frame, if there was one, so the two are not added. */
	suspect(&watch->burst[FAULT_LINK_ERRORS],
		larger(counters_growth(counters, COUNTER_CRC_ERRORS, WHOLE_PORT),
		       counters_growth(counters, COUNTER_FEC_UNCORRECTABLE, WHOLE_PORT)),
		counters->previous_at, now);
	if (!discards->doubtful && now >= discards->ends_at)
		discards->priorities = 0;
	for (unsigned priority = 0; priority < PRIORITY_COUNT; priority++) {
		uint64_t growth = counters_growth(counters, COUNTER_DISCARDS, priority);

		if (!growth || !(throughout & BIT(priority)))
			continue;
		suspect(discards, growth, counters->previous_at, now);
		discards->priorities |= (uint8_t)BIT(priority);
	}
}

msec_t faults_settled_at(const struct fault_watch *watch, msec_t now)
{
	return first_after(&watch->burst[FAULT_LINK_ERRORS].excused_until, 1, now);
}

msec_t faults_poll(struct fault_watch *watch, const struct limits *limits, msec_t now)
{
	const uint32_t limit[FAULT_COUNT] = { [FAULT_LINK_ERRORS] = limits->link_errors,
					      [FAULT_FLAPS] = limits->flaps,
					      [FAULT_DISCARDS] = limits->discards };
	msec_t deadline = NEVER;

	for (enum fault fault = 0; fault < FAULT_COUNT; fault++) {
		struct burst *burst = &watch->burst[fault];

		if (burst->doubtful && now < burst->sure_at)
			deadline = earlier(deadline, burst->sure_at);
		if (!burst->doubtful || now < burst->sure_at)
			continue;
		burst->count = (now < burst->ends_at ? burst->count : 0) + burst->doubtful;
		burst->doubtful = 0;
		burst->ends_at = now + kinds[fault].quiet;
		if (burst->count < limit[fault] || watch->raised.fault[fault].count)
			continue;
		watch->raised.fault[fault] =
			(struct raised_fault){ burst->count, (int64_t)now, burst->priorities };
		watch->changed = true;
	}
	return deadline;
}

void faults_set(struct fault_watch *watch, const struct faults *faults)
{
	watch->raised = *faults;
	for (enum fault fault = 0; fault < FAULT_COUNT; fault++)
		watch->burst[fault] =
			(struct burst){ .excused_until = watch->burst[fault].excused_until };
}

static struct text describe_age(const struct raised_fault *fault, msec_t now)
{
	intmax_t minutes = ((int64_t)now - fault->at) / 60000;

	if (minutes < 2)
		return text_of("just now");
	if (minutes < 120)
		return text_of("%jd minutes ago", minutes);
	if (minutes < (intmax_t)48 * 60)
		return text_of("%jd hours ago", minutes / 60);
	return text_of("%jd days ago", minutes / 60 / 24);
}

static bool stays_until_cleared(const struct port_view *port, struct finding *f)
{
	finding_fix(f, " This finding stays until you clear it:");
	return finding_dcbctl(f, port, LINE_COMMAND, "clear");
}

static bool link_errors(const struct port_view *port, msec_t now, struct finding *f)
{
	const struct raised_fault *fault = &port->faults->fault[FAULT_LINK_ERRORS];

	if (!fault->count)
		return false;
	text_add(&f->evidence, "The NIC counted %ju CRC errors or uncorrectable FEC blocks %s.",
		 (uintmax_t)fault->count, describe_age(fault, now).s);
	finding_fix(f, "Clean, reseat or replace the cable and its transceivers, and check that "
		       "both ends use the same FEC.");
	return stays_until_cleared(port, f);
}

static bool link_flapping(const struct port_view *port, msec_t now, struct finding *f)
{
	const struct raised_fault *fault = &port->faults->fault[FAULT_FLAPS];

	if (!fault->count)
		return false;
	text_add(&f->evidence,
		 "The link went down %ju times in a row %s, and no write of dcbxd caused that.",
		 (uintmax_t)fault->count, describe_age(fault, now).s);
	finding_fix(f, "Reseat or replace the cable and its transceivers.");
	return stays_until_cleared(port, f);
}

static bool unplaced_discards(const struct port_view *port, struct finding *f)
{
	if (!port->counters || !port->counters->trouble[TROUBLE_UNPLACED_DISCARDS].slots)
		return false;
	f->severity = LEVEL_WARNING;
	text_add(&f->evidence, "In the last minute the NIC has discarded frames while RDMA traffic "
			       "arrived. It does not say "
			       "whether they were on a lossless priority.");
	return finding_fix(f, "Look for retransmissions at the far hosts, and check that the "
			      "switch obeys this port's pauses.");
}

static bool lossless_discards(const struct port_view *port, msec_t now, struct finding *f)
{
	const struct raised_fault *fault = &port->faults->fault[FAULT_DISCARDS];

	if (!fault->count)
		return unplaced_discards(port, f);
	text_add(&f->evidence,
		 "Priority %s is lossless, yet the NIC discarded %ju frames on it %s.",
		 describe_priorities(fault->priorities).s, (uintmax_t)fault->count,
		 describe_age(fault, now).s);
	finding_fix(f, "Check that the switch obeys this port's pauses, and that the policy has "
		       "the true 'cable-length'.");
	return stays_until_cleared(port, f);
}

static const struct finding_rule rules[] = {
	{ FINDING_LINK_FLAPPING, LEVEL_ERROR, CHAIN_LINK, link_flapping, true },
	{ FINDING_LINK_ERRORS, LEVEL_ERROR, CHAIN_LINK, link_errors, true },
	{ FINDING_LOSSLESS_DISCARDS, LEVEL_ERROR, CHAIN_LINK, lossless_discards },
};

const struct finding_topic findings_of_faults = { rules, COUNT_OF(rules) };
