/* Which profile, guards, marks and MTU fit a port. Where the switch is silent, a NIC that works is
 * the evidence. */
#include <string.h>

#include "core/drivers/driver.h"
#include "core/model/describe.h"
#include "core/protocol/roce.h"
#include "tools/export/suggest.h"

#define JUMBO_MTU 9000
#define STANDARD_MTU 1500
/* A tagged frame's header and checksum, which a switch may count in its frame size. */
#define FRAME_OVERHEAD 22
/* Halfway between the shares of the three profiles. */
#define TRAINING_SHARE_MIN 65
#define MIXED_SHARE_MAX 40

static const char *profile_for(const struct reported_port *port, const struct advice *advice)
{
	const struct dcb_values *offer =
		port->recommended.has[FEATURE_ETS] ? &port->recommended : &port->peer;
	uint8_t share = offer->ets.tc_bw[offer->ets.prio_tc[advice->priority] % CLASS_COUNT];

	if (!offer->has[FEATURE_ETS] || !share)
		return strcmp(advice->role, "compute") == 0 ? "roce-training" : "roce";
	if (share >= TRAINING_SHARE_MIN)
		return "roce-training";
	return share <= MIXED_SHARE_MAX ? "roce-mixed" : "roce";
}

static struct roce place_in(const struct dcb_values *values)
{
	const struct port_policy usual = policy_default();

	return roce_locate(&usual, &values->app, values->pfc);
}

uint8_t advised_priority(const struct reported_port *port)
{
	uint8_t own = port->roce.place.priority;

	if (port->peer.has[FEATURE_PFC])
		return place_in(&port->peer).priority;
	return port->nic.pfc & BIT(own) ? own : place_in(&port->nic).priority;
}

static uint32_t mark_of(const struct reported_port *port, enum nic_item item)
{
	return port->on_nic.has & ITEM_BIT(item) ? port->on_nic.number[item] : UNSET;
}

/* Without a VLAN, an entry for RoCE's UDP port places the traffic, and a DSCP entry changes
 * nothing. */
static bool goes_by_pcp(const struct reported_port *port)
{
	return !port->roce.nic_trusts_dscp &&
	       (port->path.vlan_mtu || !app_set_find(&port->nic.app, SELECTOR_UDP, ROCE_V2_PORT));
}

static uint8_t dscp_in_use(const struct reported_port *port)
{
	uint32_t tos = mark_of(port, ITEM_FORCED_CLASS) != UNSET ? mark_of(port, ITEM_FORCED_CLASS)
								 : mark_of(port, ITEM_TOS);

	if (tos != UNSET && (goes_by_pcp(port) || port->roce.dscps >> (tos >> 2) % DSCP_COUNT & 1))
		return (uint8_t)(tos >> 2);
	return port->roce.place.dscp;
}

static bool switch_moves(const struct reported_port *port, uint32_t dscp, uint32_t priority)
{
	const struct app_entry *entry =
		app_set_find(&port->peer.app, SELECTOR_DSCP, (uint16_t)dscp);

	return entry && entry->priority != priority;
}

static void keep_key(struct advice *advice, const char *key, uint32_t value)
{
	text_add(&advice->roce_keys, "  %s = %u", key, value);
}

/* Broadcom's driver shows no marks for CNPs while its congestion control is off. */
static void keep_cnp_marks(struct advice *advice, const struct reported_port *port,
			   uint8_t roce_dscp)
{
	const struct roce_policy usual = policy_default().roce;
	bool shown = mark_of(port, ITEM_CC) != 0;
	uint32_t dscp = shown && mark_of(port, ITEM_CNP_DSCP) != UNSET
				? mark_of(port, ITEM_CNP_DSCP)
				: usual.cnp_dscp;
	const struct app_entry *entry = app_set_find(&port->nic.app, SELECTOR_DSCP, (uint16_t)dscp);
	uint32_t priority = entry   ? entry->priority
			    : shown ? mark_of(port, ITEM_CNP_PRIORITY)
				    : UNSET;

	if (dscp != usual.cnp_dscp && dscp != roce_dscp)
		keep_key(advice, "cnp-dscp", dscp);
	if (priority < PRIORITY_COUNT && priority != usual.cnp_priority &&
	    priority != advice->priority && !switch_moves(port, dscp, priority))
		keep_key(advice, "cnp-priority", priority);
}

static bool can_mark_cnps(const struct driver *driver)
{
	for_each_folder(folder, driver)
	{
		for_each_knob(knob, folder) {
			if (knob->item == ITEM_CNP_DSCP)
				return true;
		}
	}
	return false;
}

/* An entry for CNPs would be this NIC's only change, and on ice any write closes the port. */
static bool does_without_cnp_entry(const struct reported_port *port)
{
	return port->roce.nic_trusts_dscp && !can_mark_cnps(driver_for(port->driver)) &&
	       !app_set_find(&port->nic.app, SELECTOR_DSCP, ROCE_USUAL_CNP_DSCP) &&
	       !app_set_find(&port->peer.app, SELECTOR_DSCP, ROCE_USUAL_CNP_DSCP);
}

static void keep_marks(struct advice *advice, const struct reported_port *port)
{
	struct port_policy policy = policy_default();
	uint8_t dscp = dscp_in_use(port);

	policy.roce.priority = advice->priority;
	if (dscp != roce_locate(&policy, &port->peer.app,
				(uint8_t)(port->peer.pfc | BIT(advice->priority)))
			    .dscp &&
	    !switch_moves(port, dscp, advice->priority))
		keep_key(advice, "dscp", dscp);
	if (goes_by_pcp(port))
		text_add(&advice->roce_keys, "  trust = pcp");
	if (does_without_cnp_entry(port))
		keep_key(advice, "cnp-dscp", dscp);
	else
		keep_cnp_marks(advice, port, dscp);
	text_add(&advice->why[WHY_KEPT],
		 "RoCE is lossless here already, so its priority, DSCP, trust and CNP marks%s stay "
		 "as the NIC has them.",
		 advice->profile ? "" : ", and the classes,");
	if (does_without_cnp_entry(port))
		text_add(&advice->why[WHY_KEPT], " The NIC has no entry for CNPs, and 'cnp-dscp' "
						 "with RoCE's own DSCP adds none.");
}

static struct text describe_offer(const struct advice *advice, const struct reported_port *port)
{
	if (!port->peer.has[FEATURE_PFC])
		return text_of("%s, so check by hand that it pauses priority %u.",
			       port->neighbor.present && strcmp(port->state, "firmware") != 0
				       ? "The switch offers no PFC over DCBX"
				       : "What the switch offers is not known",
			       advice->priority);
	if (!port->peer.pfc)
		return text_of(
			"The switch has PFC off, so RoCE cannot be lossless until that changes.");
	return text_of("The switch offers PFC on %s, with RoCE on priority %u.%s",
		       describe_priorities(port->peer.pfc).s, advice->priority,
		       advice->lossless
			       ? " 'require' and 'allow' refuse an offer with other priorities."
			       : "");
}

void advise_qos(struct advice *advice, const struct reported_port *port, const char *chosen)
{
	bool offers = port->peer.has[FEATURE_PFC];
	uint8_t pfc = offers ? port->peer.pfc : port->nic.pfc;

	advice->priority = advised_priority(port);
	advice->works = port->nic.pfc & pfc & BIT(advice->priority);
	if (chosen)
		advice->profile = chosen;
	else if (offers && !pfc)
		advice->profile = "roce-lossy";
	else if (!advice->works || advice->strays || port->recommended.has[FEATURE_ETS])
		advice->profile = profile_for(port, advice);
	if (pfc & BIT(advice->priority) && !advice->strays &&
	    !(advice->profile && strcmp(advice->profile, "roce-lossy") == 0))
		advice->lossless = pfc;
	if (!advice->strays &&
	    (advice->priority != policy_default().roce.priority || !advice->profile))
		keep_key(advice, "priority", advice->priority);
	if (advice->works)
		keep_marks(advice, port);
	advice->why[WHY_PROFILE] = describe_offer(advice, port);
}

/* The smallest that the unit's switches advertise, or 0 unless each that has a link does. */
static uint32_t frame_size_of(const struct unit *unit, const struct reported_port *model)
{
	uint32_t size = model->neighbor.frame_size;

	for_each_port(port, &unit->members) {
		if (port->link_up)
			size = (uint32_t)smaller(size, port->neighbor.frame_size);
	}
	return size < STANDARD_MTU ? 0 : size;
}

/* A smaller MTU would cut the VLANs' too, and a switch may well take more than it says. */
void advise_mtu(struct advice *advice, const struct unit *unit, const struct reported_port *model)
{
	const struct reported_port *port = unit->members.list;
	uint32_t size = frame_size_of(unit, model);
	uint32_t best = size ? (uint32_t)smaller(size - FRAME_OVERHEAD, JUMBO_MTU) : 0;
	bool gains = rdma_mtu_for(best) > rdma_mtu_for(port->mtu);
	struct text *why = &advice->why[WHY_MTU];

	if (!size) {
		text_add(why,
			 "The switch does not say what frame size it takes, so the MTU stays %u.",
			 port->mtu);
		return;
	}
	advice->mtu = gains && !advice->works ? best : port->mtu;
	text_add(why, "The switch says that it takes frames of %u octets.", size);
	if (port->mtu > size)
		text_add(why, " The MTU stays %u all the same, so correct whichever end is wrong.",
			 port->mtu);
	else if (gains && advice->works)
		text_add(why,
			 " The MTU stays %u. With 'mtu = %u' on every host, RoCE's packets would "
			 "be larger.",
			 port->mtu, best);
	else if (gains)
		text_add(why, " The MTU is raised from %u.", port->mtu);
	if (port->path.vlan_mtu && port->path.vlan_mtu < advice->mtu)
		text_add(why, " Its VLAN has an MTU of only %u, which dcbxd does not raise.",
			 port->path.vlan_mtu);
}
