#include "core/findings/qos_path.h"

#include "core/model/describe.h"
#include "core/model/ets.h"

bool port_trusts_dscp(const struct port_view *port)
{
	return ledger_trusts_dscp(port->upkeep.ledger, port->self.nic);
}

uint8_t priority_of_dscp(const struct port_view *port, uint8_t dscp)
{
	return ledger_priority_of_dscp(port->upkeep.ledger, port->self.driver, port->self.nic,
				       dscp);
}

struct path path_of_dscp(const struct port_view *port, uint8_t dscp)
{
	const struct dcb_values *peer = &port->peer->offer.values;
	const struct app_entry *ours =
		app_set_find(&port->self.nic->values.app, SELECTOR_DSCP, dscp);
	const struct app_entry *theirs = app_set_find(&peer->app, SELECTOR_DSCP, dscp);
	struct path path = { .dscp = dscp, .basis = PATH_PCP };

	if (port_trusts_dscp(port)) {
		path.basis = ours ? PATH_ENTRY : PATH_DEFAULT;
		path.priority = priority_of_dscp(port, dscp);
		path.lossless = port->self.nic->values.pfc & BIT(path.priority);
	}
	path.peer_known = peer->has[FEATURE_PFC] && !port->peer->offer.pfc_willing;
	path.peer_lossless = peer->pfc & BIT(theirs ? theirs->priority : path.priority);
	return path;
}

bool path_is_lossless(struct path path)
{
	return path.lossless && (!path.peer_known || path.peer_lossless);
}

struct text describe_path(const struct port_view *port, struct path path)
{
	const struct dcb_values *nic = &port->self.nic->values;
	uint8_t tc = nic->ets.prio_tc[path.priority];
	struct text text = text_of("DSCP %u ", path.dscp);

	if (path.basis == PATH_PCP) {
		text_add(&text, "is ignored: with no DSCP entry the NIC trusts PCP, and untagged "
				"traffic is on priority 0.");
		return text;
	}
	text_add(&text, "goes to priority %u%s", path.priority,
		 path.basis == PATH_DEFAULT ? " by default" : "");
	if (nic->has[FEATURE_ETS])
		text_add(&text, ", class %u (%s)", tc, describe_service(&nic->ets, tc).s);
	text_add(&text, ", which is %s here", path.lossless ? "lossless" : "lossy");
	if (path.peer_known)
		text_add(&text, " and %s at the switch", path.peer_lossless ? "lossless" : "lossy");
	text_add(&text, ". Its ToS is %u.", roce_tos(path.dscp));
	return text;
}

static bool says_only_to_observe(const struct port_policy *policy)
{
	return policy->dcbx && policy->observe && !policy_manages_roce(policy) &&
	       !policy->role[0] && !policy->expect.given && !policy->pfc_require &&
	       !values_any(&policy->local);
}

bool port_seems_management(const struct port_view *port)
{
	const struct dcb_values *offer = &port->peer->offer.values;
	const struct nic_state *nic = port->self.nic;

	return nic->main_route && routes_have_own_default(&nic->routes) &&
	       says_only_to_observe(port->self.policy) && !nic->values.pfc &&
	       !nic_marks_roce(nic) && !offer->pfc && !port->peer->pfc_offered_by &&
	       !app_set_find(&offer->app, SELECTOR_UDP, ROCE_V2_PORT);
}

bool port_needs_dcb(const struct port_view *port)
{
	return port->self.policy->dcbx && !port_seems_management(port);
}

bool port_carries_roce(const struct port_view *port)
{
	return port_needs_dcb(port) && roce_is_carried(&port->self, &port->negotiation->oper.app,
						       &port->peer->offer.values.app);
}

/* The entry for RoCE's port number. Of several, the one with the preferred priority counts. */
static const struct app_entry *port_entry(const struct app_set *entries, uint8_t preferred)
{
	const struct app_entry *udp = app_set_find(entries, SELECTOR_UDP, ROCE_V2_PORT);
	const struct app_entry *first =
		udp ? udp : app_set_find(entries, SELECTOR_PORT, ROCE_V2_PORT);

	for_each_app(e, entries) {
		if (first && e->selector == first->selector && e->protocol == ROCE_V2_PORT &&
		    e->priority == preferred)
			return e;
	}
	return first;
}

static uint8_t priority_of_place(const struct port_view *port, struct roce roce)
{
	const struct app_entry *entry = port_entry(&port->self.nic->values.app, roce.priority);

	if (port_trusts_dscp(port))
		return priority_of_dscp(port, roce.dscp);
	return entry ? entry->priority % PRIORITY_COUNT : roce.priority;
}

uint8_t port_roce_priority(const struct port_view *port)
{
	return priority_of_place(port, port_roce(port));
}

bool port_shows_pfc(const struct port_view *port)
{
	return port->self.parent ? port->self.parent->shows_pfc : !link_lacks_dcb(port->self.link);
}

/* A write changes only the merged map of all VLANs, so that is used wherever they agree. */
static uint32_t map_of(const struct nic_state *nic, const struct vlan_egress *vlan)
{
	uint32_t all = nic->settings.number[ITEM_VLAN_MAP];
	uint32_t map = 0;

	for_each_priority(from) {
		bool agree = nic->vlan_count && vlan_map_at(all, from) != VLAN_MAP_MIXED;

		map |= vlan_map_at(agree ? all : vlan->map, from) << vlan_map_shift(from);
	}
	return map;
}

/* If only pods have addresses on the port, the host's own interfaces stand in for theirs. */
static struct egress egress_without_address(const struct port_view *port)
{
	const struct nic_state *nic = port->self.nic;

	if (nic->vlan_count)
		return (struct egress){ EGRESS_VLAN, NULL, nic->settings.number[ITEM_VLAN_MAP] };
	if (nic->path_known && policy_trusts_pcp(port->self.policy) && !port_trusts_dscp(port))
		return (struct egress){ EGRESS_UNSEEN };
	return (struct egress){ EGRESS_UNTAGGED };
}

static size_t list_egresses(const struct port_view *port, struct egress list[LISTED_VLANS + 1])
{
	const struct nic_state *nic = port->self.nic;
	const struct addressed_vlans *vlans = &nic->addressed_vlans;
	size_t count = 0;

	for (; count < smaller(vlans->count, LISTED_VLANS); count++)
		list[count] = (struct egress){ EGRESS_VLAN, vlans->vlan[count].name.s,
					       map_of(nic, &vlans->vlan[count]) };
	if (vlans->count > LISTED_VLANS)
		list[count - 1].name = NULL;
	if (nic->direct_mtu)
		list[count++] = (struct egress){ EGRESS_UNTAGGED };
	if (count == 0)
		list[count++] = egress_without_address(port);
	return count;
}

/* NVIDIA's forced class beats the sender's ToS, and Broadcom's own DSCP stands in for none. */
static uint8_t dscp_on_wire(const struct nic_state *nic, uint8_t tos)
{
	if (nic_number(nic, ITEM_FORCED_CLASS) <= UINT8_MAX)
		return (uint8_t)(nic_number(nic, ITEM_FORCED_CLASS) >> 2);
	return tos >> 2 ? tos >> 2 : nic->settings.number[ITEM_ROCE_DSCP] % DSCP_COUNT;
}

/*
 * A job names its service level, and rdma_cm takes one from the egress map (iboe_tos_to_sl() in the
 * kernel's cma.c). irdma ignores both, looks the map up itself under either trust, and with several
 * classes gives untagged packets a VLAN 0 tag. bnxt_en has the kernel pass over the map, by giving
 * its netdev classes, and the kernel's bnxt_re drops the service level.
 */
static enum path_step deciding_step(const struct port_view *port, const struct roce_path *path)
{
	const struct dcb_values *nic = &port->self.nic->values;
	bool by_map = has_quirk(port->self.driver, QUIRK_ROCE_BY_VLAN_MAP);
	bool tagged = path->egress.kind == EGRESS_VLAN;

	if (port_trusts_dscp(port))
		return tagged && by_map ? STEP_EGRESS_MAP : STEP_DSCP;
	if (!port->self.link->can_dcb || path->egress.kind == EGRESS_UNSEEN)
		return STEP_UNSEEN;
	if (has_quirk(port->self.driver, QUIRK_ROCE_BY_ENTRY) && tagged)
		return port_entry(&nic->app, 0) ? STEP_PORT_ENTRY : STEP_NO_ENTRY;
	if (port_entry(&nic->app, 0) && !policy_trusts_pcp(port->self.policy))
		return STEP_PORT_ENTRY;
	if (tagged)
		return path->by_cm || by_map ? STEP_EGRESS_MAP : STEP_SERVICE_LEVEL;
	return by_map && count_bits(ets_used_classes(&nic->ets)) > 1 ? STEP_SOCKET_PRIORITY
								     : STEP_NO_TAG;
}

static uint8_t priority_after(const struct port_view *port, struct roce roce,
			      const struct roce_path *path)
{
	switch ((enum path_step)path->step) {
	case STEP_DSCP:
	case STEP_SOCKET_PRIORITY:
		return path->key;
	case STEP_EGRESS_MAP:
		return (uint8_t)vlan_map_at(path->egress.map, path->key);
	case STEP_SERVICE_LEVEL:
		return roce.priority;
	case STEP_NO_TAG:
	case STEP_NO_ENTRY:
		return 0;
	case STEP_PORT_ENTRY:
	case STEP_UNSEEN:
		break;
	}
	return priority_of_place(port, roce);
}

/* If the switch advertises no entry for the DSCP, it is assumed to map it as we do. */
static bool switch_protects(const struct port_view *port, uint8_t dscp, uint8_t priority)
{
	const struct dcb_values *theirs = peer_known_values(port->peer);
	const struct app_entry *entry =
		port_trusts_dscp(port) ? app_set_find(&theirs->app, SELECTOR_DSCP, dscp) : NULL;

	return theirs->pfc & BIT(entry ? entry->priority % PRIORITY_COUNT : priority);
}

/* Whether only this path is lossy at the switch. If all RoCE is, other findings say so. */
static bool strays_at_switch(const struct port_view *port, struct roce roce,
			     const struct roce_path *path)
{
	return !port->peer->offer.pfc_willing &&
	       !switch_protects(port, path->dscp, path->priority) &&
	       switch_protects(port, roce.dscp, priority_of_place(port, roce));
}

static bool ignores_dscp(const struct port_view *port)
{
	return driver_dscp_support(port->self.driver, port->self.nic) == DSCP_IGNORED;
}

/* Takes a path that has its interface, sender, ToS and DSCP to its end. */
static struct roce_path follow(const struct port_view *port, struct roce roce,
			       struct roce_path path)
{
	const struct parent_port *parent = port->self.parent;

	path.key = port_trusts_dscp(port) && !ignores_dscp(port) ? priority_of_dscp(port, path.dscp)
								 : socket_priority_of_tos(path.tos);
	path.step = (uint8_t)deciding_step(port, &path);
	path.priority = priority_after(port, roce, &path);
	path.lossless = parent ? parent->lossless_dscps >> path.dscp & 1
			       : port->self.nic->values.pfc & BIT(path.priority);
	path.strays = path.lossless && strays_at_switch(port, roce, &path);
	path.lossless &= !path.strays;
	return path;
}

static struct roce_path follow_sender(const struct port_view *port, struct roce roce,
				      struct egress egress, bool by_cm)
{
	const struct nic_state *nic = port->self.nic;
	uint8_t tos = by_cm ? (uint8_t)nic->settings.number[ITEM_TOS] : roce_tos(roce.dscp);

	return follow(port, roce, (struct roce_path){ egress, by_cm, tos, dscp_on_wire(nic, tos) });
}

/* Whether the path would be lossless if the sender had RoCE's own ToS. */
static bool is_lossless_if_marked(const struct port_view *port, struct roce roce,
				  struct roce_path path)
{
	path.tos = roce_tos(roce.dscp);
	path.dscp = roce.dscp;
	return follow(port, roce, path).lossless;
}

static enum finding_id blame(const struct port_view *port, struct roce roce,
			     const struct roce_path *path)
{
	bool forced = nic_number(port->self.nic, ITEM_FORCED_CLASS) <= UINT8_MAX &&
		      (port_trusts_dscp(port) || port->self.parent);

	if (path->lossless)
		return FINDING_NONE;
	if (port_trusts_dscp(port) && ignores_dscp(port))
		return FINDING_DSCP_IGNORED;
	if (path->lossless_if_marked)
		return forced ? FINDING_TOS_OVERRIDDEN : FINDING_TOS_LOSSY;
	if (port->self.parent || path->step == STEP_NO_ENTRY ||
	    !(port->self.nic->values.pfc & BIT(priority_of_place(port, roce))))
		return FINDING_ROCE_LOSSY;
	return path->egress.kind == EGRESS_VLAN ? FINDING_VLAN_MAP_LOSSY : FINDING_PCP_WITHOUT_VLAN;
}

static void add_path(struct roce_paths *paths, const struct port_view *port, struct egress egress,
		     bool by_cm)
{
	struct roce_path *path = &paths->path[paths->count++];

	*path = follow_sender(port, paths->roce, egress, by_cm);
	path->lossless_if_marked = is_lossless_if_marked(port, paths->roce, *path);
	path->fault = blame(port, paths->roce, path);
}

void roce_paths_follow(struct roce_paths *paths, const struct port_view *port)
{
	struct egress egresses[LISTED_VLANS + 1];

	paths->roce = port_roce(port);
	paths->interfaces = list_egresses(port, egresses);
	paths->count = 0;
	for (size_t i = 0; i < paths->interfaces; i++) {
		if (nic_number(port->self.nic, ITEM_TOS) != UNSET)
			add_path(paths, port, egresses[i], true);
		add_path(paths, port, egresses[i], false);
	}
}

const struct roce_path *roce_path_with(const struct roce_paths *paths, enum finding_id fault)
{
	for_each_roce_path(path, paths)
	{
		if (path->fault == fault)
			return path;
	}
	return NULL;
}

static struct text describe_marks(const struct port_view *port, const struct roce_path *path)
{
	struct text text =
		text_of("%s ToS %u", path->by_cm ? "rdma_cm's default" : "A job's", path->tos);

	if ((!port_trusts_dscp(port) || ignores_dscp(port)) && !port->self.parent)
		text_add(&text, " is socket priority %u", path->key);
	else if (path->dscp == path->tos >> 2)
		text_add(&text, " is DSCP %u", path->dscp);
	else
		text_add(&text, " is overridden by the driver's DSCP %u", path->dscp);
	return text;
}

static struct text describe_step(const struct port_view *port, const struct roce_path *path)
{
	struct text marks = describe_marks(port, path);
	struct text vlan = text_escaped(path->egress.name ? path->egress.name : "a VLAN");

	switch ((enum path_step)path->step) {
	case STEP_DSCP:
		return text_of("%s, which the NIC puts on", marks.s);
	case STEP_SOCKET_PRIORITY:
		return text_of("%s, which the NIC sends with a VLAN 0 tag on", marks.s);
	case STEP_EGRESS_MAP:
		if (port_trusts_dscp(port) && !ignores_dscp(port))
			text_add(&marks, " and so priority %u", path->key);
		return text_of("%s, which the egress map of %s puts on", marks.s, vlan.s);
	case STEP_SERVICE_LEVEL:
		return text_of("The NIC trusts PCP, and on %s a job's service level puts it on",
			       vlan.s);
	case STEP_PORT_ENTRY:
		return text_of("The NIC's entry for port %u puts RoCE on", ROCE_V2_PORT);
	case STEP_NO_ENTRY:
		return text_of("This NIC ignores egress maps, and without an entry for a DSCP or "
			       "for port %u it puts RoCE on",
			       ROCE_V2_PORT);
	case STEP_NO_TAG:
		return text_of(
			"The NIC has no DSCP entry and so trusts PCP, which puts RoCE from an "
			"untagged address on");
	case STEP_UNSEEN:
		break;
	}
	if (port->self.parent)
		return text_of("%s, which %s puts on", marks.s,
			       text_escaped(port->self.parent->name).s);
	return text_of("RoCE belongs on");
}

struct text describe_roce_path(const struct port_view *port, const struct roce_path *path)
{
	struct text text = describe_step(port, path);
	const char *kind = path->lossless ? "lossless" : "lossy";

	if (port->self.parent)
		text_add(&text, " a %s priority", kind);
	else if (path->strays)
		text_add(&text, " priority %u, but the switch puts it on a lossy one",
			 path->priority);
	else if (path->priority == VLAN_MAP_MIXED)
		text_add(&text, " another priority than the other VLANs' maps do");
	else
		text_add(&text, " the %s priority %u", kind, path->priority);
	return text;
}

/* The first path of this sender that is lossless, or else the last. */
static struct roce_path best_path(const struct port_view *port, struct roce roce, bool by_cm)
{
	struct egress egresses[LISTED_VLANS + 1];
	size_t count = list_egresses(port, egresses);
	struct roce_path path = { 0 };

	for (size_t i = 0; i < count && !path.lossless; i++)
		path = follow_sender(port, roce, egresses[i], by_cm);
	return path;
}

/* Without PFC no mark is wrong, so RoCE is taken to be wherever the host marks it. */
static struct roce marked_without_pfc(const struct port_view *port, struct roce located,
				      const struct roce_path *path, bool has_mark)
{
	struct roce marked = { located.priority, has_mark ? path->dscp : located.dscp,
			       located.cnp_priority, BASIS_HOST_MARK };

	if (path->step == STEP_EGRESS_MAP && path->priority > 0 && path->priority < PRIORITY_COUNT)
		marked.priority = path->priority;
	else if (marked.dscp != located.dscp && port_trusts_dscp(port))
		marked.priority = path->key;
	else if (marked.dscp != located.dscp && link_lacks_dcb(port->self.link))
		marked.priority = marked.dscp / 8;
	return roce_same_place(marked, located) ? located : marked;
}

/*
 * Where the host's own marks put RoCE, for a port that dcbxd does not set up. A mark that leads to
 * a lossy priority is a fault, so `located` stands then. Unmarked RoCE counts only if it is
 * lossless and `located` is not.
 */
static struct roce roce_as_marked(const struct port_view *port, struct roce located)
{
	const struct nic_state *nic = port->self.nic;
	struct roce_path path = best_path(port, located, true);
	struct roce marked = { path.priority, path.dscp, located.cnp_priority, BASIS_HOST_MARK };
	bool has_mark = path.dscp || nic_number(nic, ITEM_FORCED_CLASS) <= UINT8_MAX;
	bool misplaced = nic_number(nic, ITEM_TOS) != UNSET &&
			 !(nic->values.pfc & BIT(priority_of_place(port, located)));

	if (!nic->values.pfc)
		return marked_without_pfc(port, located, &path, has_mark);
	if (!path.lossless || !(has_mark || misplaced) || roce_same_place(marked, located))
		return located;
	return marked;
}

struct roce port_roce(const struct port_view *port)
{
	const struct dcb_values *nic = &port->self.nic->values;

	/* What we only observe is where the NIC's own values put it. */
	if (policy_read_only(port->self.policy) || endpoint_firmware_owned(&port->self))
		return roce_as_marked(port, roce_locate_on(&port->self, &nic->app, nic->pfc));
	return policy_manages_roce(port->self.policy) ? port->upkeep.roce
						      : roce_as_marked(port, port->upkeep.roce);
}

bool port_dscp_lossless(const struct port_view *port, uint8_t dscp)
{
	if (port->self.parent)
		return port->self.parent->lossless_dscps >> dscp & 1;
	if (port_trusts_dscp(port))
		return port->self.nic->values.pfc & BIT(priority_of_dscp(port, dscp));
	return best_path(port, port_roce(port), false).lossless;
}

/* Whether this DSCP takes RoCE's path. A switch that lists DSCPs must list this one too. */
static bool goes_alike(const struct port_view *port, struct roce roce, uint8_t dscp)
{
	const struct app_set *theirs = &peer_known_values(port->peer)->app;

	if (app_set_has_dscp(theirs) &&
	    !app_set_has(theirs, (struct app_entry){ SELECTOR_DSCP, roce.priority, dscp }))
		return false;
	if (port_trusts_dscp(port))
		return priority_of_dscp(port, dscp) == priority_of_dscp(port, roce.dscp);
	return !has_quirk(port->self.driver, QUIRK_ROCE_BY_VLAN_MAP) ||
	       socket_priority_of_tos(roce_tos(dscp)) ==
		       socket_priority_of_tos(roce_tos(roce.dscp));
}

uint64_t port_roce_dscps(const struct port_view *port)
{
	struct roce roce = port_roce(port);
	uint64_t dscps = (uint64_t)1 << roce.dscp;

	for (uint8_t dscp = 0; port->self.link->can_dcb && dscp < DSCP_COUNT; dscp++)
		dscps |= (uint64_t)goes_alike(port, roce, dscp) << dscp;
	return dscps;
}

uint8_t port_roce_levels(const struct port_view *port)
{
	const struct dcb_values *theirs = peer_known_values(port->peer);
	unsigned lossless =
		port->self.nic->values.pfc & (theirs->has[FEATURE_PFC] ? theirs->pfc : UINT8_MAX);

	return (uint8_t)(lossless | BIT(port_roce(port).priority));
}

static bool is_excused(const struct port_policy *policy, enum finding_id id)
{
	return policy_treats(policy, id, TREAT_IGNORE) || policy_treats(policy, id, TREAT_WARN);
}

bool port_roce_lossless(const struct port_view *port)
{
	const struct port_policy *policy = port->self.policy;
	struct roce_paths paths;

	roce_paths_follow(&paths, port);
	for_each_roce_path(path, &paths)
	{
		if (path->egress.kind == EGRESS_UNSEEN ||
		    (path->fault && !is_excused(policy, path->fault)))
			return false;
	}
	return roce_path_with(&paths, FINDING_NONE) && !port->self.nic->iwarp;
}
