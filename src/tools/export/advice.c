/* What a port is for, and what is expected of it. A sick port is advised as its healthy kin are. */
#include "core/drivers/driver.h"
#include "core/model/describe.h"
#include "core/model/ets.h"
#include "tools/export/suggest.h"
#include "util/alloc.h"
#include <stdlib.h>

static bool has_own_default(const struct reported_port *port)
{
	return port->default_route && !port->shares_default;
}

static const char *sign_of_roce(const struct reported_port *port)
{
	if (port->is_function)
		return NULL;
	if (port->peer.pfc && (*port->roce.rdma_device || !port->has_nic))
		return port->has_nic ? "it has an RDMA device, and the switch offers PFC"
				     : "the switch offers PFC";
	if (app_set_find(&port->peer.app, SELECTOR_UDP, ROCE_V2_PORT))
		return "the switch's offer names RoCE";
	if (*port->roce.rdma_device && port->nic.pfc)
		return "it has an RDMA device, and PFC is on already";
	return *port->roce.rdma_device && port->path.has_address && !has_own_default(port)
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

static bool is_management(const struct reported_port *port, const struct reported_ports *all)
{
	return sign_of_roce(port) ? port->main_route && has_other_roce_port(all)
				  : has_own_default(port);
}

static size_t stem_of(const char *name)
{
	return strcspn(name, "0123456789");
}

/* The members of one bond, or cards of one kind with names of one kind. */
static bool are_kin(const struct reported_port *a, const struct reported_port *b)
{
	if (*a->bond || *b->bond)
		return strcmp(a->bond, b->bond) == 0;
	return strcmp(a->driver, b->driver) == 0 &&
	       strcmp(a->path.firmware_version, b->path.firmware_version) == 0 &&
	       strcmp(a->role, b->role) == 0 && stem_of(a->name) == stem_of(b->name) &&
	       strncmp(a->name, b->name, stem_of(a->name)) == 0;
}

/* The RoCE ports among the port's kin, which may include itself. free() the list. */
static struct reported_ports kin_of(const struct reported_port *port,
				    const struct reported_ports *all)
{
	struct reported_ports kin = { allocate(all->count * sizeof(*port)) };

	for_each_port(other, all) {
		if (are_kin(port, other) && sign_of_roce(other) && !is_management(other, all))
			kin.list[kin.count++] = *other;
	}
	return kin;
}

static unsigned health_of(const struct reported_port *port)
{
	return port->link_up +
	       (port->link_up && (port->peer.has[FEATURE_PFC] ? port->peer.pfc : port->nic.pfc));
}

static bool speaks_for_most(const struct reported_port *port, const struct reported_ports *kin)
{
	size_t alike = 0;

	for_each_port(other, kin)
		alike += other->peer.pfc && advised_priority(other) == advised_priority(port);
	return port->peer.pfc && 2 * alike > kin->count;
}

/* The port to go by. An offer that differs from most is a fault, but a NIC without one may know
 * best. */
static const struct reported_port *model_for(const struct reported_port *port,
					     const struct reported_ports *kin)
{
	const struct reported_port *model = port;

	for_each_port(other, kin) {
		if (health_of(other) > health_of(model) ||
		    (model->peer.pfc && !speaks_for_most(model, kin) &&
		     speaks_for_most(other, kin)))
			model = other;
	}
	return model;
}

/* A spare port has no address where its kin have one. */
static bool is_dead_rail(const struct reported_port *port, const struct reported_port *model)
{
	return !port->link_up && model != port && *port->roce.rdma_device &&
	       !model->path.has_address;
}

static void advise_purpose(struct advice *advice, const struct reported_port *port,
			   const struct reported_port *model, const struct reported_ports *all)
{
	const char *sign = is_dead_rail(port, model)
				   ? "the ports with the same driver and a similar name do"
				   : sign_of_roce(port);
	struct text *why = &advice->why[WHY_PURPOSE];

	advice->purpose = PURPOSE_PLAIN;
	if (is_management(port, all)) {
		advice->role = "management";
		text_add(why, "It has a default route, so it is taken for a management port. It "
			      "speaks plain LLDP, and nothing is written to it.");
	} else if (sign) {
		advice->purpose = PURPOSE_ROCE;
		text_add(why, "It carries RoCE: %s.%s", sign,
			 port->default_route ? " It also has a default route, so take care." : "");
	} else if (port->link_up) {
		text_add(why, "Nothing says that it carries RoCE. It speaks plain LLDP, and "
			      "nothing is written to it.");
	} else {
		advice->purpose = PURPOSE_UNKNOWN;
		text_add(why, "It has no link and no address, so nothing says what it is for. It "
			      "is left alone.");
	}
}

static uint32_t top_speed(const struct reported_ports *ports, const struct reported_ports *all)
{
	uint32_t speed = 0;

	for_each_port(port, ports) {
		if (port->link_up && sign_of_roce(port) && !is_management(port, all) &&
		    (ports != all || !*port->bond))
			speed = (uint32_t)larger(speed, port->path.speed);
	}
	return speed;
}

static void advise_role(struct advice *advice, const struct reported_port *port,
			const struct reported_ports *all)
{
	const char *reason = NULL;

	if (*port->bond)
		reason = "it is a bond";
	else if (strncmp(port->name, "stor", strlen("stor")) == 0)
		reason = "its name says so";
	else if (advice->speed && advice->speed < top_speed(all, all))
		reason = "it and the ports like it are slower than the fastest ports";
	advice->role = *port->role ? port->role : reason ? "storage" : "compute";
	if (reason && !*port->role)
		text_add(&advice->why[WHY_PURPOSE], " It is taken for storage, because %s.",
			 reason);
}

static void note_sickness(struct advice *advice, const struct unit *unit,
			  const struct reported_port *model)
{
	struct text *why = &advice->why[WHY_SICK];

	for_each_port(port, &unit->members) {
		if (!port->link_up)
			text_add(why, "%s has no link. ", port->name);
		else if (port->path.speed && port->path.speed < advice->speed)
			text_add(why, "%s runs at only %s. ", port->name,
				 describe_rate(port->path.speed).s);
		else if (port->peer.has[FEATURE_PFC] && port->peer.pfc != model->peer.pfc)
			text_add(why, "The switch of %s offers other PFC than that of %s. ",
				 port->name, model->name);
	}
	if (why->len)
		text_add(why, "That is taken for a fault, so 'dcbctl check' fails until it is "
			      "repaired. If it is meant, change this section.");
}

static void advise_firmware(struct advice *advice, const struct reported_port *port)
{
	bool can_take_over = has_quirk(driver_for(port->driver), QUIRK_CAN_TAKE_OVER);
	struct text *why = &advice->why[WHY_FIRMWARE];

	if (strcmp(port->state, "firmware") != 0)
		return;
	text_add(why, "The NIC's firmware runs DCBX, and dcbxd writes nothing while it does.");
	if (advice->works) {
		advice->firmware = "ignore = {firmware-agent}";
		text_add(why, " It has made RoCE lossless, so it is left in charge.%s",
			 can_take_over ? " 'take-over = true' would put dcbxd in its place." : "");
	} else if (can_take_over) {
		advice->firmware = "take-over = true";
		text_add(why, " RoCE is not lossless, so dcbxd takes over.");
	} else {
		text_add(why,
			 " RoCE is not lossless, so turn that agent off as 'dcbctl check' says.");
	}
}

/* A neighbour's name goes into the policy only if it means nothing there. */
static void advise_expectations(struct advice *advice, const struct unit *unit)
{
	bool named = true;

	for_each_port(port, &unit->members) {
		const char *name = port->neighbor.system_name;

		named &= *name && !name[strspn(name, PLAIN_CHARACTERS)];
		if (!strstr(text_of(" %s ", advice->peers.s).s, text_of(" %s ", name).s))
			text_add(&advice->peers, "%s%s", advice->peers.len ? " " : "", name);
	}
	if (!named || advice->peers.len >= GLOBS_SIZE)
		advice->peers = (struct text){ 0 };
	text_add(&advice->why[WHY_EXPECT], "It is expected to keep its present neighbour, and the "
					   "speed of the ports like it.");
}

static void advise_like(struct advice *advice, const struct reported_port *port,
			const struct reported_port *model, const char *profile)
{
	/* A NIC that works keeps its own marks while its link is down. */
	const struct reported_port *basis =
		port->peer.pfc || (!port->link_up && port->nic.pfc) ? port : model;

	advice->strays = port != model && port->peer.pfc;
	advise_qos(advice, basis, profile);
	if (basis == port)
		return;
	advice->why[WHY_PROFILE] = text_of("It gets the settings of %s.", basis->name);
	advice->why[WHY_KEPT] = (struct text){ 0 };
}

static void note_small_mtu(struct advice *advice, const struct reported_ports *kin)
{
	for_each_port(other, kin) {
		if (advice->mtu && rdma_mtu_for(other->mtu) > rdma_mtu_for(advice->mtu)) {
			advice->why[WHY_MTU] =
				text_of("Its MTU of %u is less than the %u of %s, which looks like "
					"a mistake. It is left as it is.",
					advice->mtu, other->mtu, other->name);
			advice->mtu = 0;
		}
	}
}

/* The member that says most. */
static const struct reported_port *spokesman(const struct unit *unit)
{
	const struct reported_port *best = unit->members.list;

	for_each_port(port, &unit->members)
		best = health_of(port) > health_of(best) ? port : best;
	return best;
}

struct advice advise(const struct unit *unit, const struct suggest_request *request)
{
	const struct reported_port *port = spokesman(unit);
	struct reported_ports kin = kin_of(port, request->ports);
	const struct reported_port *model = model_for(port, &kin);
	struct advice advice = { .speed = top_speed(&kin, request->ports) };

	advise_purpose(&advice, port, model, request->ports);
	if (advice.purpose == PURPOSE_ROCE) {
		advise_role(&advice, port, request->ports);
		advise_like(&advice, port, model, request->profile);

		advise_firmware(&advice, port);
		advise_mtu(&advice, unit, model);
		note_small_mtu(&advice, &kin);
		advise_expectations(&advice, unit);
		note_sickness(&advice, unit, model);
	}
	free(kin.list);
	return advice;
}
