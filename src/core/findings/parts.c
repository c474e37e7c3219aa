/* Findings that name a failing part: the cable, the transceiver or a PCIe link. */
#include "core/findings/judging.h"
#include "core/findings/status.h"
#include "core/model/describe.h"

#define RESEAT "Reseat the card and its riser, or check the slot's settings."
#define CHECK_ALL "Check the cable, the transceiver and the switch port."

/* ethtool's extended link states in the order of their numbers, each with its substates from 1. */
static const struct link_fault {
	const char *reason, *fix, *detail[6];
} link_faults[] = {
	{ "autonegotiation has failed",
	  "Give both ends the same speed, FEC and autonegotiation, and see that the switch port is "
	  "up.",
	  { "no partner is detected", "no acknowledgement arrives",
	    "the next page is not exchanged", "no partner is detected at the forced speed",
	    "the ends have different FEC", "the ends have no speed in common" } },
	{ "link training has failed",
	  CHECK_ALL,
	  { "no frame lock is acquired", "it has timed out", "the partner's receiver is not ready",
	    "the far end reports a fault" } },
	{ "the ends do not fit each other",
	  "Give both ends the same speed and FEC.",
	  { "no block lock is acquired", "no alignment marker is found",
	    "the lanes are not aligned", "the FC FEC does not lock", "the RS FEC does not lock" } },
	{ "the signal is bad",
	  "Clean, reseat or replace the cable and its transceivers.",
	  { "there are many physical errors", "the rate is not supported",
	    "the reference clock is lost", "the signal is lost" } },
	{ "no cable is plugged in", "Plug the cable or its transceiver in." },
	{ "the cable is at fault",
	  "Replace it with a cable that the NIC supports.",
	  { "it is not supported", "it has failed its test" } },
	{ "the module's memory cannot be read", "Reseat or replace the transceiver." },
	{ "calibration has failed", CHECK_ALL },
	{ "the module needs more power than the NIC can give",
	  "Use a transceiver that needs less, or a slot that gives more." },
	{ "the module has overheated", "Improve the airflow over the card." },
	{ "the module is at fault",
	  "Reseat or replace the transceiver.",
	  { "it does not become ready" } },
};

static bool lacks_carrier(const struct port_view *port, struct finding *f)
{
	unsigned state = (port->self.nic->link_fault >> 8) - 1U;
	unsigned substate = (port->self.nic->link_fault & UINT8_MAX) - 1U;
	const struct link_fault *fault = state < COUNT_OF(link_faults) ? &link_faults[state] : NULL;

	text_add(&f->evidence, "The link has no carrier.");
	if (!fault)
		return finding_fix(f, CHECK_ALL);
	text_add(&f->evidence, " The driver says that %s", fault->reason);
	if (substate < COUNT_OF(fault->detail) && fault->detail[substate])
		text_add(&f->evidence, ": %s", fault->detail[substate]);
	text_add(&f->evidence, ".");
	return finding_fix(f, "%s", fault->fix);
}

static bool link_down(const struct port_view *port, msec_t now, struct finding *f)
{
	if (port->self.link->up || port_bouncing(port))
		return false;
	if (!port->self.link->disabled)
		return lacks_carrier(port, f);
	text_add(&f->evidence, "The interface has been set down.");
	finding_fix(f, "Set it up:");
	return finding_command(f, "ip link set dev %s up", finding_word(port->self.link->name).s);
}

static const struct {
	const char *subject, *fix;
} gauges[GAUGE_COUNT] = {
	[GAUGE_TEMPERATURE] = { "The transceiver's temperature",
				"Check the airflow over the card." },
	[GAUGE_SENT_LIGHT] = { "The light that the transceiver sends",
			       "Replace this port's transceiver." },
	[GAUGE_RECEIVED_LIGHT] = { "The light that the transceiver receives",
				   "Clean the fibre's ends, and check the fibre and the switch's "
				   "transceiver." },
};

static bool optics_failing(const struct port_view *port, msec_t now, struct finding *f)
{
	enum threshold gravest = THRESHOLD_COUNT;
	const struct gauge *gauge = NULL;
	enum gauge_kind kind;
	bool low;

	if (!port->counters || port->counters->optics.state != OPTICS_READ ||
	    port->self.link->disabled || port_bouncing(port))
		return false;
	for (const struct gauge *g = port->counters->optics.gauge;
	     g < port->counters->optics.gauge + GAUGE_COUNT; g++) {
		/* A link that is up has light, so a module that shows none does not measure it. */
		if (gauge_passes(g) / 2 < gravest / 2 && (g->highest || !port->self.link->up)) {
			gravest = gauge_passes(g);
			gauge = g;
		}
	}
	if (!gauge)
		return false;
	kind = (enum gauge_kind)(gauge - port->counters->optics.gauge);
	low = gravest % 2;
	f->severity = gravest < HIGH_WARNING ? LEVEL_ERROR : LEVEL_WARNING;
	text_add(&f->evidence, "%s is %s, which is %s its own %s limit of %s.",
		 gauges[kind].subject,
		 describe_gauge_value(kind, low ? gauge->lowest : gauge->highest).s,
		 low ? "below" : "above", gravest < HIGH_WARNING ? "alarm" : "warning",
		 describe_gauge_value(kind, gauge->limit[gravest]).s);
	return finding_fix(f, "%s", gauges[kind].fix);
}

struct neck {
	unsigned width, speed, width_max, speed_max;
};

/* Recordings of earlier releases have only the NIC's own link. */
static struct neck neck_of(const struct nic_state *nic)
{
	if (!nic->neck_width)
		return (struct neck){ nic->pcie_width, nic->pcie_speed, nic->pcie_width_max,
				      nic->pcie_speed_max };
	return (struct neck){ nic->neck_width, nic->neck_speed, nic->neck_width_max,
			      nic->neck_speed_max };
}

/* A card whose own connector cannot carry its port may have a second one, which is not seen. */
static bool pcie_degraded(const struct port_view *port, msec_t now, struct finding *f)
{
	const struct nic_state *nic = port->self.nic;
	const struct neck neck = neck_of(nic);
	double capacity = pcie_capacity(neck.width, neck.speed);
	bool degraded = neck.width < neck.width_max || (neck.speed && neck.speed < neck.speed_max);
	bool too_slow =
		neck.speed && capacity * (double)larger(nic->pcie_slots, 1) < port->self.speed;

	if (!neck.width || !(degraded || too_slow) || link_is_vf(port->self.link))
		return false;
	/* A kernel calls a speed that is newer than itself unknown. */
	if (!neck.speed) {
		text_add(&f->evidence, "The NIC's PCIe link is x%u, although it can do x%u.",
			 neck.width, neck.width_max);
		return finding_fix(f, RESEAT);
	}
	if (!too_slow || capacity >= pcie_capacity(nic->pcie_width_max, nic->pcie_speed_max))
		f->severity = LEVEL_WARNING;
	text_add(&f->evidence, "%s is x%u at %g GT/s",
		 *nic->neck_device.s ? text_of("The PCIe link of the bridge %s above the NIC",
					       text_escaped(nic->neck_device.s).s)
					       .s
				     : "The NIC's PCIe link",
		 neck.width, neck.speed / 10.0);
	if (degraded)
		text_add(&f->evidence, ", although it can do x%u at %g GT/s", neck.width_max,
			 neck.speed_max / 10.0);
	text_add(&f->evidence, ". It carries %.0f Gbit/s", capacity / 1000);
	text_add(&f->evidence, "%s.",
		 too_slow
			 ? text_of(", and the port runs at %s", describe_rate(port->self.speed).s).s
			 : "");
	finding_fix(
		f, "%s If that is meant, accept this:",
		degraded ? RESEAT
			 : "Give the card a slot, or a second one, that carries the port's speed.");
	return finding_accept(f, port);
}

static bool pcie_errors(const struct port_view *port, msec_t now, struct finding *f)
{
	const struct counters *counters = port->counters;

	if (!counters || !counters->trouble[TROUBLE_PCIE_ERRORS].slots)
		return false;
	text_add(&f->evidence,
		 "The PCIe links between the NIC and the root have had errors in the last minute. "
		 "The totals are %ju corrected and %ju uncorrected.",
		 (uintmax_t)counters->latest.value[COUNTER_PCIE_CORRECTED][WHOLE_PORT],
		 (uintmax_t)counters->latest.value[COUNTER_PCIE_UNCORRECTED][WHOLE_PORT]);
	return finding_fix(
		f,
		"Find the link in the kernel's log, under AER, and reseat the card or its riser.");
}

static const struct finding_rule rules[] = {
	{ FINDING_LINK_DOWN, LEVEL_ERROR, CHAIN_LINK, link_down, true },
	{ FINDING_OPTICS_FAILING, LEVEL_ERROR, CHAIN_LINK, optics_failing, true },
	{ FINDING_PCIE_DEGRADED, LEVEL_ERROR, CHAIN_PORT, pcie_degraded, true },
	{ FINDING_PCIE_ERRORS, LEVEL_WARNING, CHAIN_PORT, pcie_errors, true },
};

const struct finding_topic findings_of_parts = { rules, COUNT_OF(rules) };
