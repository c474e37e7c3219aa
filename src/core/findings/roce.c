/* Findings about RoCE's class and PFC, and about a switch or a rail that puts RoCE elsewhere. */
#include "core/findings/judging.h"
#include "core/findings/qos_path.h"
#include "core/findings/status.h"
#include "core/model/describe.h"
#include "core/model/ets.h"

/* Where the peer's entry puts traffic that we put elsewhere; PRIORITY_COUNT if we agree. */
static uint8_t our_priority_for(const struct port_view *port, struct app_entry theirs)
{
	bool roce = theirs.selector != SELECTOR_DSCP && theirs.selector != SELECTOR_TCP &&
		    theirs.protocol == ROCE_V2_PORT;
	struct app_entry ours = theirs;

	if (roce)
		ours.priority = port_roce_priority(port);
	else if (theirs.selector == SELECTOR_DSCP && port_trusts_dscp(port))
		ours.priority = priority_of_dscp(port, (uint8_t)theirs.protocol);
	return app_set_has(&peer_known_values(port->peer)->app, ours) ? PRIORITY_COUNT
								      : ours.priority;
}

static bool peer_maps_roce_to_lossy(const struct port_view *port)
{
	const struct dcb_values *theirs = peer_known_values(port->peer);
	const struct app_entry *entry =
		app_set_find(&theirs->app, SELECTOR_DSCP, port_roce(port).dscp);

	entry = entry ? entry : app_set_find(&theirs->app, SELECTOR_UDP, ROCE_V2_PORT);
	return entry && policy_wants_lossless(port->self.policy) &&
	       !((theirs->has[FEATURE_PFC] ? theirs->pfc : port->self.nic->values.pfc) &
		 BIT(entry->priority % PRIORITY_COUNT));
}

static bool fix_entries(const struct port_view *port, struct finding *f)
{
	const struct port_policy *policy = port->self.policy;

	for_each_app(e, &peer_known_values(port->peer)->app) {
		const struct app_entry *own =
			app_set_find(&policy->local.app, e->selector, e->protocol);

		if (own && own->priority != e->priority) {
			finding_fix(f, "Change the switch's map, or the policy's own entry:");
			return finding_policy(f, port, "app { priority %u { %s = {%u} } }",
					      e->priority, selector_name(e->selector, e->protocol),
					      e->protocol);
		}
	}
	if (policy->observe)
		return finding_fix_by_profile(f, port);
	if (peer_maps_roce_to_lossy(port))
		return finding_fix(f,
				   "Change the switch's map: following it would make RoCE lossy.");
	if (policy->willing[FEATURE_APP] || !port->peer->present)
		return finding_fix(f, "Change the switch's map: this port cannot adopt it.");
	finding_fix(f, "Change the switch's map, or follow it:");
	return finding_policy(f, port, "app { willing = true }");
}

static bool dscp_mismatch(const struct port_view *port, msec_t now, struct finding *f)
{
	size_t count = 0;

	f->severity = LEVEL_WARNING;
	for_each_app(e, &peer_known_values(port->peer)->app) {
		uint8_t ours = findings_at_rest(port) ? our_priority_for(port, *e) : PRIORITY_COUNT;

		if (ours == PRIORITY_COUNT)
			continue;
		if ((e->selector != SELECTOR_DSCP || e->protocol == port_roce(port).dscp) &&
		    !policy_is_lossy(port->self.policy))
			f->severity = LEVEL_ERROR;
		if (count++ < 3)
			text_add(&f->evidence, "%s%s is on priority %u here and %u at the peer",
				 count > 1 ? "; " : "",
				 describe_protocol(e->selector, e->protocol).s, ours, e->priority);
	}
	if (count == 0)
		return false;
	text_add(&f->evidence, "%s.", count > 3 ? text_of("; %zu more differ", count - 3).s : "");
	return fix_entries(port, f);
}

/* The switch's own table schedules what it sends us, whatever ours is. */
static bool starved_by_peer(const struct port_view *port, struct finding *f)
{
	const struct offer *offer = &port->peer->offer;
	const struct ets_tables *ets = &offer->ets_config.tables;
	uint8_t priority = port_roce_priority(port);

	if (!offer->has_ets_config || offer->ets_config.willing || ets_total(ets) != ETS_TOTAL ||
	    !ets_starves(ets, priority))
		return false;
	f->severity = LEVEL_WARNING;
	text_add(&f->evidence, "The peer's ETS gives RoCE's priority %u no share of the link: %s.",
		 priority, describe_ets(ets).s);
	return finding_fix(f, "Give that class a share at the switch port.");
}

static bool roce_no_bandwidth(const struct port_view *port, msec_t now, struct finding *f)
{
	const struct ets_tables *ets = &port->self.nic->values.ets;
	uint8_t priority = port_roce_priority(port);

	if (!findings_judge_roce(port))
		return false;
	if (!ets_starves(ets, priority))
		return starved_by_peer(port, f);
	text_add(&f->evidence, "RoCE's priority %u is in class %u, which has 0 %% of the link: %s.",
		 priority, ets->prio_tc[priority], describe_ets(ets).s);
	return finding_fix(f,
			   "Give that class a 'bandwidth', at the switch if its table is adopted.");
}

static bool others_starved(const struct port_view *port, msec_t now, struct finding *f)
{
	const struct ets_tables *ets = &port->self.nic->values.ets;
	uint8_t priority = port_roce_priority(port);
	uint8_t tc = ets->prio_tc[priority];
	bool outranks =
		tc < CLASS_COUNT && ets->tc_tsa[tc] == TSA_STRICT && ets_sharing_classes(ets);

	if (!findings_judge_roce(port) || tc == ets->prio_tc[0] ||
	    !(outranks || ets_starves(ets, 0)))
		return false;
	text_add(&f->evidence,
		 "RoCE can take the whole link from ordinary traffic, such as TCP storage: %s.",
		 describe_ets(ets).s);
	return finding_fix(f, "Give both RoCE's class and priority 0's a 'bandwidth'.");
}

static bool extra_lossless(const struct port_view *port, msec_t now, struct finding *f)
{
	uint8_t pfc = port->self.nic->values.pfc;
	unsigned needed = port->self.policy->pfc_require | BIT(port_roce_priority(port));

	for_each_app(e, &port->negotiation->oper.app) {
		if (e->selector != SELECTOR_DSCP && e->protocol != 0)
			needed |= BIT(e->priority);
	}
	if (!findings_at_rest(port) || !(pfc & ~needed) ||
	    count_bits(pfc) <= (port_carries_roce(port) ? 1 : 2))
		return false;
	text_add(&f->evidence,
		 "Priorities %s are lossless, and nothing is known to need %s. Each takes "
		 "headroom, and spreads pauses.",
		 describe_priorities(pfc).s, describe_priorities(pfc & ~needed).s);
	finding_fix(f, "Turn PFC off there at both ends, or say that it is needed:");
	return finding_policy(f, port, "pfc { require = {%s} }", describe_priority_list(pfc).s);
}

static bool global_pause(const struct port_view *port, msec_t now, struct finding *f)
{
	if (!findings_at_rest(port) || !port->self.nic->values.pfc ||
	    !port->self.nic->settings.number[ITEM_PAUSE] ||
	    has_quirk(port->self.driver, QUIRK_PFC_LOCKS_PAUSE))
		return false;
	text_add(
		&f->evidence,
		"Link-wide pause is on beside PFC on priority %s; it stops every priority at once.",
		describe_priorities(port->self.nic->values.pfc).s);
	finding_fix(f, "Turn it off, which may bounce the link:");
	if (port->self.policy->global_pause > PAUSE_OFF)
		return finding_policy(f, port, "pfc { global-pause = auto }");
	return finding_command(f, "ethtool -A %s rx off tx off",
			       finding_word(port->self.link->name).s);
}

static bool ports_disagree(const struct port_view *port, msec_t now, struct finding *f)
{
	const struct sibling *other = port->sibling;
	struct sibling ours;
	struct text name;
	bool marks_differ;

	if (!other->name[0])
		return false;
	ours = port_as_sibling(port);
	name = text_escaped(other->name);
	marks_differ = ours.priority != other->priority || ours.dscp != other->dscp;
	if (!marks_differ || !other->same_jobs)
		f->severity = LEVEL_WARNING;
	if (marks_differ) {
		text_add(
			&f->evidence,
			"RoCE has priority %u and DSCP %u here, but priority %u and DSCP %u on %s.",
			ours.priority, ours.dscp, other->priority, other->dscp, name.s);
		return finding_fix(
			f, "Give both switch ports the same settings, since a job has only one "
			   "DSCP. If the ports serve different purposes, give each a 'role'.");
	}
	if (ours.pfc != other->pfc) {
		text_add(&f->evidence, "PFC is on for %s here, but for %s on %s.",
			 name_priorities(ours.pfc).s, name_priorities(other->pfc).s, name.s);
		return finding_fix(f, "Give both switch ports the same lossless priorities.");
	}
	text_add(&f->evidence, "RoCE's class has a share of %u %% here, and of %u %% on %s.",
		 ours.share, other->share, name.s);
	return finding_fix(f, "Give both switch ports the same ETS table.");
}

static const struct finding_rule rules[] = {
	{ FINDING_DSCP_MISMATCH, LEVEL_ERROR, CHAIN_SWITCH, dscp_mismatch },
	{ FINDING_ROCE_NO_BANDWIDTH, LEVEL_ERROR, CHAIN_NIC, roce_no_bandwidth },
	{ FINDING_PORTS_DISAGREE, LEVEL_ERROR, CHAIN_MARKS, ports_disagree },
	{ FINDING_OTHERS_STARVED, LEVEL_WARNING, CHAIN_NIC, others_starved },
	{ FINDING_EXTRA_LOSSLESS, LEVEL_WARNING, CHAIN_NIC, extra_lossless },
	{ FINDING_GLOBAL_PAUSE, LEVEL_WARNING, CHAIN_NIC, global_pause },
};

const struct finding_topic findings_of_roce = { rules, COUNT_OF(rules) };
