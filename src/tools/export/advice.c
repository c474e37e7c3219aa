/* What a port is for, and which profile, guards and MTU fit it and its switch. */
#include "core/model/describe.h"
#include "core/model/ets.h"
#include "tools/export/suggest.h"

#define JUMBO_MTU 9000
#define STANDARD_MTU 1500
/* A tagged frame's header and checksum, which a switch may count in its frame size. */
#define FRAME_OVERHEAD 22
/* Halfway between the shares of the three profiles. */
#define TRAINING_SHARE_MIN 65
#define MIXED_SHARE_MAX 40

enum { WHY_PURPOSE, WHY_PROFILE, WHY_MTU, WHY_EXPECT };

static const char *sign_of_roce(const struct reported_port *port)
{
	if (!port->link_up || port->is_function)
		return NULL;
	if (port->peer.pfc && (*port->roce.rdma_device || !port->has_nic))
		return port->has_nic ? "it has an RDMA device, and the switch offers PFC"
				     : "the switch offers PFC";
	if (app_set_find(&port->peer.app, SELECTOR_UDP, ROCE_V2_PORT))
		return "the switch's offer names RoCE";
	if (*port->roce.rdma_device && port->nic.pfc)
		return "it has an RDMA device, and PFC is on already";
	return *port->roce.rdma_device && port->path.has_address && !port->default_route
		       ? "it has an RDMA device and an address"
		       : NULL;
}

static bool has_other_roce_port(const struct reported_ports *ports)
{
	for_each_port(port, ports) {
		if (sign_of_roce(port) && !port->main_route)
			return true;
	}
	return false;
}

static uint32_t fastest_rail(const struct reported_ports *ports)
{
	uint32_t speed = 0;

	for_each_port(port, ports) {
		if (sign_of_roce(port) && !*port->bond && !port->main_route)
			speed = (uint32_t)larger(speed, port->path.speed);
	}
	return speed;
}

/* The member that says most: one with a link, and best of all with an offer. */
static const struct reported_port *spokesman(const struct unit *unit)
{
	const struct reported_port *best = unit->members.list;

	for_each_port(port, &unit->members) {
		if (port->link_up + port->peer.has[FEATURE_PFC] >
		    best->link_up + best->peer.has[FEATURE_PFC])
			best = port;
	}
	return best;
}

static void advise_purpose(struct advice *advice, const struct reported_port *port,
			   const struct reported_ports *all)
{
	const char *sign = sign_of_roce(port);
	struct text *why = &advice->why[WHY_PURPOSE];

	advice->purpose = PURPOSE_PLAIN;
	if (!port->link_up) {
		advice->purpose = PURPOSE_UNKNOWN;
		text_add(why, "It has no link, so nothing says what it is for. It is left alone.");
	} else if (sign ? port->main_route && has_other_roce_port(all) : port->default_route) {
		advice->role = "management";
		text_add(why, "It holds a default route, so it is taken for a management port. It "
			      "speaks plain LLDP, and nothing is written to it.");
	} else if (!sign) {
		text_add(why,
			 "Nothing says that it carries RoCE. It speaks plain LLDP, and nothing is "
			 "written to it.");
	} else {
		advice->purpose = PURPOSE_ROCE;
		text_add(why, "It carries RoCE: %s.%s", sign,
			 port->default_route ? " It also holds a default route, so take care."
					     : "");
	}
}

static void advise_role(struct advice *advice, const struct reported_port *port,
			const struct reported_ports *all)
{
	const char *reason = NULL;

	if (*port->bond)
		reason = "it is a bond";
	else if (strncmp(port->name, "stor", strlen("stor")) == 0)
		reason = "its name says so";
	else if (port->path.speed && port->path.speed < fastest_rail(all))
		reason = "it is slower than the other ports";
	advice->role = *port->role ? port->role : reason ? "storage" : "compute";
	if (reason && !*port->role)
		text_add(&advice->why[WHY_PURPOSE], " It is taken for storage, because %s.",
			 reason);
}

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

static void advise_profile(struct advice *advice, const struct reported_port *port,
			   const char *chosen)
{
	const struct port_policy usual = policy_default();
	bool offers = port->peer.has[FEATURE_PFC];
	const struct dcb_values *basis = offers ? &port->peer : &port->nic;
	struct text *why = &advice->why[WHY_PROFILE];

	advice->priority = roce_locate(&usual, &basis->app, basis->pfc).priority;
	advice->profile = offers && !basis->pfc ? "roce-lossy" : profile_for(port, advice);
	advice->profile = chosen ? chosen : advice->profile;
	if (!offers && port->roce.place.priority == advice->priority &&
	    port->roce.place.dscp != advice->priority * 8 + 2)
		advice->dscp = port->roce.place.dscp;
	if (strcmp(advice->profile, "roce-lossy") != 0 && basis->pfc & BIT(advice->priority))
		advice->lossless = basis->pfc;
	if (!offers)
		text_add(why,
			 "The switch offers no PFC over DCBX, so check by hand that it pauses "
			 "priority %u.",
			 advice->priority);
	else if (!basis->pfc)
		text_add(why,
			 "The switch has PFC off, so RoCE cannot be lossless until that changes.");
	else
		text_add(why, "The switch offers PFC on %s, with RoCE on priority %u.%s",
			 describe_priorities(basis->pfc).s, advice->priority,
			 advice->lossless ? " The guards refuse an offer with other priorities."
					  : "");
}

static void advise_mtu(struct advice *advice, const struct unit *unit)
{
	struct text *why = &advice->why[WHY_MTU];
	uint32_t mtu = unit->members.list->mtu;
	uint32_t frame_size = UINT32_MAX;
	bool known = true;

	for_each_port(port, &unit->members) {
		known &= port->neighbor.frame_size || !port->link_up;
		if (port->neighbor.frame_size)
			frame_size = (uint32_t)smaller(frame_size, port->neighbor.frame_size);
	}
	if (!known || frame_size < STANDARD_MTU) {
		text_add(why,
			 "The switch does not say what frame size it takes, so the MTU stays %u.",
			 mtu);
		return;
	}
	/* An MTU that gives RoCE its largest packets already is not worth an interruption. */
	if (rdma_mtu_for(mtu) == RDMA_MTU_MAX && mtu <= frame_size)
		advice->mtu = mtu;
	else
		advice->mtu = (uint32_t)larger(smaller(frame_size - FRAME_OVERHEAD, JUMBO_MTU),
					       STANDARD_MTU);
	text_add(why, "The switch takes frames of %u octets.", frame_size);
	if (unit->members.list->path.vlan_mtu && unit->members.list->path.vlan_mtu < advice->mtu)
		text_add(why, " Its VLAN has an MTU of only %u, which dcbxd does not raise.",
			 unit->members.list->path.vlan_mtu);
}

/* A neighbour's name goes into the policy only if it means nothing there. */
static void advise_expectations(struct advice *advice, const struct unit *unit)
{
	bool named = true;

	advice->speed = UINT32_MAX;
	for_each_port(port, &unit->members) {
		const char *name = port->neighbor.system_name;

		if (port->link_up)
			advice->speed = (uint32_t)smaller(advice->speed, port->path.speed);
		named &= *name && !name[strspn(name, PLAIN_CHARACTERS)];
		if (!strstr(text_of(" %s ", advice->peers.s).s, text_of(" %s ", name).s))
			text_add(&advice->peers, "%s%s", advice->peers.len ? " " : "", name);
	}
	if (!named || advice->peers.len >= GLOBS_SIZE)
		advice->peers = (struct text){ 0 };
	text_add(&advice->why[WHY_EXPECT], "The expectations are what it has now.");
}

struct advice advise(const struct unit *unit, const struct suggest_request *request)
{
	const struct reported_port *port = spokesman(unit);
	struct advice advice = { 0 };

	advise_purpose(&advice, port, request->ports);
	if (advice.purpose != PURPOSE_ROCE)
		return advice;
	advise_role(&advice, port, request->ports);
	advise_profile(&advice, port, request->profile);
	advise_mtu(&advice, unit);
	advise_expectations(&advice, unit);
	return advice;
}
