/* Findings about the way from a sender's marks to a priority. Each names one step of qos_path.h. */
#include "core/findings/judging.h"
#include "core/findings/qos_path.h"
#include "core/findings/status.h"
#include "core/model/describe.h"
#include "core/model/rdma_traffic.h"

#define RDMA_CM_FOLDER "/sys/kernel/config/rdma_cm/"

/* The first path with the finding's fault, on a port that is meant to be lossless; or NULL. */
static const struct roce_path *faulty_path(const struct port_view *port, const struct finding *f,
					   struct roce_paths *paths)
{
	if (!findings_judge_roce(port) || policy_is_lossy(port->self.policy) ||
	    !port_shows_pfc(port))
		return NULL;
	roce_paths_follow(paths, port);
	return roce_path_with(paths, f->id);
}

/* Overriding the switch's own entry would only trade this finding for another. */
static bool fix_by_entry(const struct port_view *port, struct finding *f, uint8_t priority)
{
	bool by_dscp = port_trusts_dscp(port);
	struct app_entry entry = { by_dscp ? SELECTOR_DSCP : SELECTOR_UDP, priority,
				   by_dscp ? port_roce(port).dscp : ROCE_V2_PORT };
	uint8_t lossless = lowest_bit(port->self.nic->values.pfc);

	if (app_set_has(&port->peer->offer.values.app, entry))
		return finding_fix(f,
				   "Map %s to priority %u at the switch, or make priority %u "
				   "lossless at both ends.",
				   describe_protocol(entry.selector, entry.protocol).s, lossless,
				   priority);
	if (port->self.policy->observe)
		return finding_fix_by_profile(f, port);
	finding_fix(f, "Make priority %u lossless at both ends, or move RoCE to priority %u:",
		    priority, lossless);
	return finding_policy(f, port, "app { priority %u { %s = {%u} } }", lossless,
			      selector_name(entry.selector, entry.protocol), entry.protocol);
}

static bool fix_by_pfc(const struct port_view *port, struct finding *f, uint8_t priority)
{
	const struct dcb_values *theirs = peer_known_values(port->peer);

	if (theirs->has[FEATURE_PFC] && !theirs->pfc) {
		finding_fix(f,
			    "Turn on PFC for priority %u at the switch. Only if RoCE is meant to "
			    "run without PFC, say so:",
			    priority);
		return finding_policy(f, port, "roce { lossless = false }");
	}
	if (finding_fix_by_profile(f, port))
		return true;
	finding_fix(f, "Make RoCE's priority lossless, here and at the switch:");
	return finding_policy(f, port, "pfc { priorities = {%u} }", priority);
}

static bool function_lossy(const struct port_view *port, struct finding *f)
{
	const struct parent_port *parent = port->self.parent;

	text_add(&f->evidence, "RoCE's DSCP %u is not lossless on this function's port, %s.",
		 port_roce(port).dscp, text_escaped(parent->name).s);
	if (!parent->lossless_dscps || port->self.policy->roce.dscp == DSCP_AUTO)
		return finding_fix(f, "Make RoCE lossless on that port.");
	finding_fix(f, "Let the function follow its port:");
	return finding_policy(f, port, "roce { dscp = auto }");
}

static bool roce_lossy(const struct port_view *port, msec_t now, struct finding *f)
{
	uint8_t pfc = port->self.nic->values.pfc;
	struct roce_paths paths;
	const struct roce_path *path = faulty_path(port, f, &paths);
	uint8_t priority;

	if (!path)
		return false;
	if (port->self.parent)
		return function_lossy(port, f);
	priority = port_roce_priority(port);
	if (pfc & BIT(priority)) {
		text_add(&f->evidence, "%s.", describe_roce_path(port, path).s);
		return finding_fix_by_setting(f, port);
	}
	text_add(&f->evidence,
		 "RoCE (DSCP %u) belongs on priority %u, but the lossless priorities are: %s.",
		 paths.roce.dscp, priority, describe_priorities(pfc).s);
	if (findings_roce_held(port))
		return finding_fix_by_releasing(f, port);
	return pfc ? fix_by_entry(port, f, priority) : fix_by_pfc(port, f, priority);
}

static bool pcp_without_vlan(const struct port_view *port, msec_t now, struct finding *f)
{
	struct roce_paths paths;
	const struct roce_path *path = faulty_path(port, f, &paths);

	if (!path)
		return false;
	if (!findings_meant_for_roce(port))
		f->severity = LEVEL_WARNING;
	text_add(&f->evidence, "%s.", describe_roce_path(port, path).s);
	if (paths.interfaces > 1 && !findings_roce_held(port)) {
		finding_fix(f,
			    "Move the untagged address to a VLAN. Only if no RDMA traffic uses it, "
			    "accept this:");
		return finding_accept(f, port);
	}
	if (policy_trusts_pcp(port->self.policy) && !port->self.policy->observe) {
		finding_fix(f, "Run RoCE over a VLAN, or trust DSCP:");
		return finding_policy(f, port, "roce { trust = dscp }");
	}
	if (policy_trusts_pcp(port->self.policy))
		return finding_fix_by_writing(f, port, "roce { trust = dscp }");
	return finding_fix_by_profile(f, port) ||
	       finding_fix(f, "Run RoCE over a VLAN: this NIC did not take DSCP entries.");
}

/* False unless the policy's `marks` section keeps the item at another value. */
static bool fix_by_mark(const struct port_view *port, struct finding *f, enum nic_item item,
			uint32_t value)
{
	const struct port_policy *policy = port->self.policy;

	if (policy->observe || policy->setting[item] == UNSET || policy->setting[item] == value)
		return false;
	finding_fix(f, "Take the key out of the policy's 'marks' section, or correct it:");
	return finding_policy(f, port, "marks { %s = %u }", nic_item_name(item), value);
}

/* No event tells of a write to configfs, so the command ends in a reload, which reads the NIC. */
static struct text rdma_cm_command(const struct port_view *port, const char *file,
				   const char *value)
{
	const struct rdma_port *rdma = &port->self.nic->rdma;

	return text_of("d=" RDMA_CM_FOLDER
		       "%s && mkdir -p \"$d\" && echo %s >\"$d/ports/%u/%s\" && "
		       "rmdir \"$d\" && dcbctl reload",
		       finding_word(rdma->device).s, value, rdma->port, file);
}

/* Adds the command that corrects each lossy VLAN's map. False if such a VLAN has no name. */
static bool add_map_command(struct text *command, const struct port_view *port,
			    const struct roce_paths *paths)
{
	struct roce roce = { port_roce_priority(port), paths->roce.dscp };
	struct text names = { 0 };
	const char *last = NULL;

	for_each_roce_path(path, paths)
	{
		if (path->step != STEP_EGRESS_MAP || path->lossless_if_marked)
			continue;
		if (!path->egress.name)
			return false;
		if (path->egress.name != last)
			text_add(&names, " %s", finding_word(path->egress.name).s);
		last = path->egress.name;
	}
	if (names.len)
		text_add(command,
			 "for v in%s; do ip link set dev \"$v\" type vlan egress-qos-map %u:%u; "
			 "done",
			 names.s, roce_vlan_map_key(roce, port_trusts_dscp(port)), roce.priority);
	return true;
}

static bool fix_by_hand(struct finding *f, struct text command)
{
	finding_fix(f, "Run this, and put it wherever the host is set up at boot:");
	return finding_command(f, "%s", command.s);
}

/*
 * The ToS and the egress maps work only together, so either finding's fix sets both. A profile
 * would turn a host that trusts PCP over to DSCP, so a port without one gets commands.
 */
static bool fix_tos_and_maps(const struct port_view *port, struct finding *f,
			     const struct roce_paths *paths)
{
	const struct roce_path *first = paths->path;
	uint8_t tos = roce_tos(paths->roce.dscp);
	struct text command = { 0 };
	struct text keys = text_of("roce { trust = %s }", port_trusts_dscp(port) ? "dscp" : "pcp");
	bool named;

	if (fix_by_mark(port, f, ITEM_TOS, tos))
		return true;
	if (policy_manages_roce(port->self.policy))
		return finding_fix_by_setting(f, port);
	named = add_map_command(&command, port, paths);
	if (first->by_cm && first->tos >> 2 != paths->roce.dscp) {
		text_separate(&command, " && ");
		text_add(&command, "%s",
			 rdma_cm_command(port, "default_roce_tos", text_of("%u", tos).s).s);
	}
	if (named && command.len > 0 && command.len < TEXT_SIZE - 1)
		return fix_by_hand(f, command);
	if (port->self.policy->observe)
		return finding_fix_by_writing(f, port, keys.s);
	finding_fix(f, "Let dcbxd set the ToS and every VLAN's map:");
	return finding_policy(f, port, "%s", keys.s);
}

/* The check of both tos-lossy and vlan-map-lossy. */
static bool marks_miss(const struct port_view *port, msec_t now, struct finding *f)
{
	struct roce_paths paths;
	const struct roce_path *path = faulty_path(port, f, &paths);

	if (!path || port->self.nic->iwarp)
		return false;
	text_add(&f->evidence, "%s. RoCE belongs on priority %u, with ToS %u.",
		 describe_roce_path(port, path).s, port_roce_priority(port),
		 roce_tos(paths.roce.dscp));
	return fix_tos_and_maps(port, f, &paths);
}

static bool dscp_ignored(const struct port_view *port, msec_t now, struct finding *f)
{
	const struct nic_state *nic = port->self.nic;
	struct roce_paths paths;
	const struct roce_path *path;

	if (driver_dscp_support(port->self.driver, nic) == DSCP_FOLLOWED ||
	    !port_trusts_dscp(port) || policy_is_lossy(port->self.policy))
		return false;
	path = faulty_path(port, f, &paths);
	if (!path && driver_dscp_support(port->self.driver, nic) == DSCP_IGNORED)
		return false;
	text_add(&f->evidence,
		 "Before Linux 5.18, the kernel's irdma ignores the NIC's DSCP entries. This irdma "
		 "is version %s",
		 text_escaped(nic->driver_version.s).s);
	text_add(&f->evidence, "%s.",
		 path ? text_of(". %s", describe_roce_path(port, path).s).s
		      : ", and dcbxd cannot tell whether it does so");
	finding_fix(f, "Use a newer kernel or Intel's own irdma, or run RoCE over a VLAN with "
		       "'roce { trust = pcp }'.");
	if (path)
		return true;
	f->severity = LEVEL_WARNING;
	finding_fix(f, " If the switch counts RoCE on the lossless priority, accept this:");
	return finding_accept(f, port);
}

static bool tos_unknown(const struct port_view *port, msec_t now, struct finding *f)
{
	const struct nic_state *nic = port->self.nic;

	if (!nic->path_known || !nic_has_roce_device(nic) || nic_number(nic, ITEM_TOS) != UNSET ||
	    !policy_manages_roce(port->self.policy))
		return false;
	text_add(&f->evidence, "rdma_cm's ToS cannot be set without the module rdma_cm and "
			       "configfs. The first connection, such as one by 'nvme connect', "
			       "would load the module and use the lossy ToS 0.");
	return fix_by_hand(
		f, text_of("modprobe rdma_cm && { mountpoint -q /sys/kernel/config || mount -t "
			   "configfs none /sys/kernel/config; } && dcbctl reload"));
}

/* Without a class for all queue pairs, NVIDIA's rules for single addresses count. */
static bool rule_is_lossy(const struct port_view *port, struct finding *f)
{
	const struct nic_state *nic = port->self.nic;

	for (uint8_t dscp = 0; nic->ruled_dscps && dscp < DSCP_COUNT; dscp++) {
		if (!(nic->ruled_dscps >> dscp & 1) || !findings_judge_roce(port) ||
		    policy_is_lossy(port->self.policy) || !port_shows_pfc(port) ||
		    port_dscp_lossless(port, dscp))
			continue;
		text_add(&f->evidence,
			 "A rule in the traffic_class file of %s gives the connections of some "
			 "addresses DSCP %u, which is lossy. RoCE's ToS is %u.",
			 text_escaped(nic->rdma.device).s, dscp, roce_tos(port_roce(port).dscp));
		finding_fix(f, "Give that rule RoCE's ToS, or remove it with 'tclass=-1'. This "
			       "lists the rules:");
		finding_command(f, "cat /sys/class/infiniband/%s/tc/%u/traffic_class",
				finding_word(nic->rdma.device).s, nic->rdma.port);
		f->line_kind = LINE_LOOK;
		return true;
	}
	return false;
}

/*
 * The forced class overrides a job's own, so one that is not RoCE's is reported even if it is
 * lossless.
 */
static bool tos_overridden(const struct port_view *port, msec_t now, struct finding *f)
{
	const struct nic_state *nic = port->self.nic;
	uint32_t forced = nic_number(nic, ITEM_FORCED_CLASS);
	struct roce_paths paths;
	uint8_t tos;
	bool lossy;

	if (forced > UINT8_MAX)
		return rule_is_lossy(port, f);
	if (forced >> 2 == port_roce(port).dscp || !findings_at_rest(port))
		return false;
	tos = roce_tos(port_roce(port).dscp);
	lossy = faulty_path(port, f, &paths);
	if (!lossy && (port_shows_pfc(port) || policy_is_lossy(port->self.policy)))
		f->severity = LEVEL_WARNING;
	text_add(&f->evidence,
		 "The traffic_class file of %s gives queue pairs ToS %u, which is DSCP %u%s, "
		 "whatever the application asks for through verbs. RoCE's ToS is %u.",
		 text_escaped(nic->rdma.device).s, forced, forced >> 2, lossy ? " and lossy" : "",
		 tos);
	return fix_by_mark(port, f, ITEM_FORCED_CLASS, tos) || finding_fix_by_setting(f, port);
}

static bool roce_v1(const struct port_view *port, msec_t now, struct finding *f)
{
	if (nic_number(port->self.nic, ITEM_ROCE_MODE) != 1 || !findings_judge_roce(port))
		return false;
	text_add(&f->evidence,
		 "rdma_cm's default mode on %s is RoCEv1, whose packets have no DSCP or ECN and "
		 "cross no router.",
		 text_escaped(port->self.nic->rdma.device).s);
	if (fix_by_mark(port, f, ITEM_ROCE_MODE, 2))
		return true;
	return policy_manages_roce(port->self.policy)
		       ? finding_fix_by_setting(f, port)
		       : fix_by_hand(f, rdma_cm_command(port, "default_roce_mode", "'RoCE v2'"));
}

/* NULL if every step of the paths was read. */
static const char *unread_step(const struct port_view *port, const struct roce_paths *paths)
{
	if (paths->path->egress.kind == EGRESS_UNSEEN)
		return "the VLANs of pods cannot be seen from here";
	if (!nic_has_roce_device(port->self.nic))
		return "there is no RoCE device whose ToS could be read";
	if (port_trusts_dscp(port) &&
	    driver_dscp_support(port->self.driver, port->self.nic) == DSCP_DOUBTFUL)
		return "this kernel's irdma may ignore the DSCP";
	if (!paths->path->by_cm)
		return "rdma_cm's ToS cannot be read without configfs and the module rdma_cm";
	/* See get_vlan_ndev_tc() in the kernel's cma.c. irdma looks the map up by itself. */
	if (paths->path->step == STEP_EGRESS_MAP && port->self.nic->vlans_on_classes &&
	    !has_quirk(port->self.driver, QUIRK_ROCE_BY_VLAN_MAP))
		return "the interface under the VLAN has traffic classes, as from mqprio, and "
		       "rdma_cm goes by those and not by the map";
	return NULL;
}

/* While a job sends, the NIC's counters may show what the settings can only promise. */
static enum proof prove_traffic(const struct port_view *port, struct text *evidence)
{
	struct rdma_traffic traffic = { RDMA_UNCOUNTED };

	if (port->counters && !port->self.parent)
		traffic = rdma_traffic_of(port->counters, port->self.nic->values.pfc);
	if (traffic.packets >= RDMA_PACKETS_NOTABLE && traffic.fate == RDMA_UNPLACED)
		return proof_says(PROOF_OUT_OF_SIGHT, evidence,
				  " RDMA traffic flows, but this NIC does not count which priority "
				  "carries it.");
	if (traffic.packets >= RDMA_PACKETS_NOTABLE && traffic.fate == RDMA_EXPECTED)
		text_add(evidence, " The NIC counts the RDMA traffic on priority %u.",
			 traffic.priority);
	return PROOF_SEEN;
}

enum proof prove_marks(const struct port_view *port, msec_t now, struct text *evidence)
{
	struct roce_paths paths;

	if (policy_is_lossy(port->self.policy))
		return proof_says(PROOF_SEEN, evidence,
				  "The policy says that RoCE runs without PFC.");
	if (!port_shows_pfc(port))
		return proof_says(PROOF_OUT_OF_SIGHT, evidence,
				  "The NIC does not show its lossless priorities here.");
	roce_paths_follow(&paths, port);
	for_each_roce_path(path, &paths)
	{
		if (path->fault)
			return proof_says(PROOF_LACKING, evidence, "%s.",
					  describe_roce_path(port, path).s);
	}
	text_add(evidence, "%s", describe_roce_path(port, paths.path).s);
	if (unread_step(port, &paths))
		return proof_says(PROOF_OUT_OF_SIGHT, evidence, ", but %s.",
				  unread_step(port, &paths));
	text_add(evidence, "%s.",
		 paths.interfaces > 1 ? ", and the port's other addresses are lossless too" : "");
	return prove_traffic(port, evidence);
}

static const struct finding_rule rules[] = {
	{ FINDING_ROCE_LOSSY, LEVEL_ERROR, CHAIN_MARKS, roce_lossy },
	{ FINDING_PCP_WITHOUT_VLAN, LEVEL_ERROR, CHAIN_MARKS, pcp_without_vlan },
	{ FINDING_TOS_OVERRIDDEN, LEVEL_ERROR, CHAIN_MARKS, tos_overridden },
	{ FINDING_VLAN_MAP_LOSSY, LEVEL_ERROR, CHAIN_MARKS, marks_miss },
	{ FINDING_TOS_LOSSY, LEVEL_ERROR, CHAIN_MARKS, marks_miss },
	{ FINDING_DSCP_IGNORED, LEVEL_ERROR, CHAIN_MARKS, dscp_ignored },
	{ FINDING_TOS_UNKNOWN, LEVEL_WARNING, CHAIN_MARKS, tos_unknown },
	{ FINDING_ROCE_V1, LEVEL_ERROR, CHAIN_MARKS, roce_v1 },
};

const struct finding_topic findings_of_marks = { rules, COUNT_OF(rules) };
