/* Findings from the NIC's counters. They are read every few seconds, so a short storm is missed. */
#include "core/findings/judging.h"
#include "core/findings/qos_path.h"
#include "core/model/describe.h"
#include "core/model/rdma_traffic.h"

/* A condition has lasted once this many readings in a row have shown it. */
#define READINGS_LASTING 3
#define READINGS_STRAYED 2

static uint32_t troubled(const struct port_view *port, enum counted_trouble trouble)
{
	return port->counters ? port->counters->trouble[trouble].slots : 0;
}

static uintmax_t total_of(const struct port_view *port, enum counter counter, unsigned slot)
{
	return port->counters->latest.value[counter][slot];
}

static void describe_pausing(struct text *text, struct pausing pausing, struct pause_limit limit)
{
	text_add(text, "%s",
		 pausing.by_peer ? "The switch pauses this port" : "This port pauses the switch");
	if (pausing.slot != WHOLE_PORT)
		text_add(text, " %s",
			 pausing.slot == GLOBAL_PAUSE ? "on all priorities"
						      : text_of("on priority %u", pausing.slot).s);
	if (pausing.beyond == PAUSES_TIMED)
		text_add(text, " %.0f %% of the time; the limit is %g %%.", pausing.amount,
			 limit.percent);
	else if (pausing.beyond == PAUSES_FREQUENT)
		text_add(text, ", %.0f times a second; the limit is %.0f.", pausing.amount,
			 limit.rate);
	else
		text_add(text,
			 ", %.0f times a second. At %s that can stop the traffic for more than %g "
			 "%% of the time, and the link carries almost none.",
			 pausing.amount, describe_rate(limit.speed).s, limit.percent);
}

static bool explain_pausing(const struct port_view *port, struct pause_limit limit,
			    struct finding *f)
{
	struct pausing pausing = counters_pausing(port->counters, limit);

	if (!pausing.beyond)
		return false;
	describe_pausing(&f->evidence, pausing, limit);
	if (pausing.by_peer)
		return finding_fix(f, "Find the congested or stalled port behind the switch, and "
				      "turn on its PFC watchdog and ECN.");
	if (counters_growth(port->counters, COUNTER_PCIE_STALLS, WHOLE_PORT))
		text_add(&f->evidence, " The NIC counts stalls on PCIe meanwhile.");
	return finding_fix(f,
			   "This host does not keep up: check its PCIe link and its application.%s",
			   port->self.policy->setting[ITEM_STORM_GUARD] == UNSET
				   ? " 'pfc { storm-guard = auto }' would keep a stalled NIC from "
				     "stopping the fabric."
				   : "");
}

static struct pause_limit storm_limit(const struct port_view *port)
{
	return (struct pause_limit){ port->self.policy->storm_time, port->self.policy->storm_rate,
				     port->self.speed };
}

static bool pause_storm(const struct port_view *port, msec_t now, struct finding *f)
{
	return port->counters && explain_pausing(port, storm_limit(port), f);
}

static bool back_pressure(const struct port_view *port, msec_t now, struct finding *f)
{
	return port->counters && port->counters->pressed >= READINGS_LASTING &&
	       !counters_pausing(port->counters, storm_limit(port)).beyond &&
	       explain_pausing(port, policy_pressure_limit(port->self.policy, port->self.speed), f);
}

static bool lossy_pauses(const struct port_view *port, msec_t now, struct finding *f)
{
	uint32_t priorities = troubled(port, TROUBLE_LOSSY_PAUSES) | port->symptoms->lossy_pauses;

	if (!priorities)
		return false;
	text_add(&f->evidence,
		 "The switch sends pauses for priority %s, which is lossy on this link.",
		 describe_priorities(priorities).s);
	return finding_fix(f, "The switch port pauses other priorities than it advertises: turn "
			      "PFC off there for that priority.");
}

static bool retransmissions(const struct port_view *port, msec_t now, struct finding *f)
{
	if (!troubled(port, TROUBLE_RETRANSMISSIONS))
		return false;
	text_add(&f->evidence,
		 "RoCE has had to send packets again within a minute: %ju times after a sequence "
		 "error and %ju after a timeout so far.",
		 total_of(port, COUNTER_RETRANSMISSIONS, WHOLE_PORT),
		 total_of(port, COUNTER_ACK_TIMEOUTS, WHOLE_PORT));
	return finding_fix(
		f, "Packets are lost on the way. Try the path with 'dcbctl probe', and check the "
		   "switches' discards and the far host.");
}

static bool pauses_without_cnp(const struct port_view *port, msec_t now, struct finding *f)
{
	if (!port->counters || port->counters->paused_without_cnp < READINGS_LASTING)
		return false;
	text_add(&f->evidence, "The switch keeps pausing this port, and no congestion notification "
			       "arrives, so only PFC slows the senders down.");
	return finding_fix(f, "Turn on ECN for RoCE's class on the switches, with thresholds below "
			      "the point where they pause.");
}

static bool traffic_lossy(const struct port_view *port, msec_t now, struct finding *f)
{
	const struct use *use = port->upkeep.use;
	uint8_t tos = roce_tos(port_roce(port).dscp);
	struct rdma_traffic traffic;

	if (!port->counters || port->counters->strayed < READINGS_STRAYED)
		return false;
	traffic = rdma_traffic_of(port->counters, port->self.nic->values.pfc);
	if (traffic.fate != RDMA_STRAYED)
		return false;
	text_add(
		&f->evidence,
		"%u %% of the RDMA packets leave on the lossy priority %u, and not on priority %u.",
		traffic.percent, traffic.priority, port_roce_priority(port));
	if (use->users)
		text_add(&f->evidence, " The port is in use by %s.", describe_use(use).s);
	return finding_fix(f,
			   "The job lacks NCCL_IB_TC=%u, UCX_IB_TRAFFIC_CLASS=%u or "
			   "NVSHMEM_IB_TRAFFIC_CLASS=%u, "
			   "or for perftest --tclass=%u. Start it with 'dcbctl run -- COMMAND', or "
			   "give it the "
			   "variables of 'dcbctl export nccl'.",
			   tos, tos, tos, tos);
}

static bool has_readings(const struct port_view *port)
{
	return port->counters || port->symptoms->lossy_pauses;
}

static const struct finding_rule rules[] = {
	{ FINDING_PAUSE_STORM, LEVEL_ERROR, CHAIN_LINK, pause_storm },
	{ FINDING_BACK_PRESSURE, LEVEL_WARNING, CHAIN_LINK, back_pressure },
	{ FINDING_LOSSY_PAUSES, LEVEL_WARNING, CHAIN_SWITCH, lossy_pauses },
	{ FINDING_RETRANSMISSIONS, LEVEL_WARNING, CHAIN_LINK, retransmissions },
	{ FINDING_TRAFFIC_LOSSY, LEVEL_WARNING, CHAIN_MARKS, traffic_lossy },
	{ FINDING_PAUSES_WITHOUT_CNP, LEVEL_WARNING, CHAIN_LINK, pauses_without_cnp },
};

const struct finding_topic findings_of_counters = { rules, COUNT_OF(rules), has_readings };
