/* Reading an attached NIC, no more of it than may have changed, and telling the engine. */
#include <errno.h>

#include "dcbxd/privileged/nic_process.h"
#include "kernel/clock.h"
#include "kernel/reach.h"
#include "kernel/routes.h"

/* Two functions are in one slot if their addresses differ only after the bus's number. */
static bool in_one_slot(const struct link_info *a, const struct link_info *b)
{
	const char *colon = strrchr(a->bus, ':');

	return !colon || strncmp(a->bus, b->bus, (size_t)(colon - a->bus)) == 0;
}

static void add_mates(const struct nic_process *np, const struct link_info *link,
		      struct device *device)
{
	for (size_t i = 0;
	     link->wire && i < np->probed.count && device->mate_count < WIRE_MATES_MAX; i++) {
		const struct link_info *other = np->probed.slot[i].value;

		if (!link_shares_wire(link, other))
			continue;
		device->mate[device->mate_count++] = other->index;
		if (!in_one_slot(link, other))
			device->other_slots++;
	}
}

struct device nic_device(const struct nic_process *np, const struct link_info *link)
{
	const struct attachment *attachment = u64map_find(&np->attachments, link->index);
	struct device device = { .sock = np->requests,
				 .driver = driver_for(link->driver),
				 .ports = &np->attachments,
				 .addresses = &np->addresses,
				 .ethtool = &np->ethtool,
				 .master = link->master,
				 .can_dcb = link->can_dcb && !(attachment && attachment->follows),
				 .up = link->up,
				 .index = link->index,
				 .bond = link->bonded ? link->master : 0 };

	memcpy(device.bus, link->bus, sizeof(device.bus));
	add_mates(np, link, &device);
	return device;
}

struct port_query nic_query(const struct nic_process *np, const struct link_info *link,
			    struct device *bond)
{
	*bond = (struct device){ .sock = np->requests, .index = link->master };
	return selection_query(np->options, link,
			       link->bonded && !device_look_up(bond) ? bond->name : NULL);
}

/* A host that has only veths never needs it. */
static struct inventory *current_inventory(struct nic_process *np)
{
	if (!np->inventory)
		np->inventory = inventory_open();
	inventory_sync(np->inventory, np->requests);
	return np->inventory;
}

struct routes nic_routes(struct nic_process *np, const struct link_info *link,
			 const struct nic_memory *memory)
{
	struct device device = nic_device(np, link);

	return routes_count(current_inventory(np), &device, &memory->functions);
}

void nic_reach(struct nic_process *np, const struct link_info *link, struct nic_state *state)
{
	struct device device = nic_device(np, link);
	struct device bond;
	struct port_query query = nic_query(np, link, &bond);
	struct far_addresses expected = policy_opener_reach(np->opener, &query);
	struct attachment *attachment = u64map_find(&np->attachments, link->index);
	struct attached_nic *nic = attachment ? attachment->nic : NULL;
	struct gateways *gateways = nic ? &nic->gateways : &(struct gateways){ 0 };
	bool may_ask;

	reach_read(&device, current_inventory(np), &expected, gateways, state);
	if (np->inventory->stale)
		reach_read(&device, current_inventory(np), &expected, gateways, state);
	may_ask =
		nic && gateways->count && policy_opener_access(np->opener, &query) == ACCESS_WRITE;
	state->gateway_fault = gateways_judge(gateways, np->requests, may_ask, clock_now());
	/* No event tells of the answer, so watch_ways() is to look again. */
	np->inventory->rerouted |= state->gateway_fault.outcome == LOOKUP_ASKED;
}

/* A write is built on this process's own reading, never on the engine's. */
unsigned nic_read_and_keep(struct nic_process *np, struct attachment *attachment,
			   struct nic_state *state)
{
	struct device device = nic_device(np, &attachment->link);
	unsigned error;

	attachment->announced = false;
	if (!attachment->nic)
		return EOPNOTSUPP;
	if (attachment->unread & PART_FUNCTIONS) {
		attachment->functions_read_at = clock_now();
		attachment->functions_skipped = false;
	}
	*state = attachment->nic->state;
	if (attachment->unread & PART_PATH)
		nic_reach(np, &attachment->link, state);
	error = nic_read(&device, attachment->unread, &attachment->nic->memory, state);
	attachment->unread = error ? ALL_PARTS : 0;
	if (!error) {
		state->routes = nic_routes(np, &attachment->link, &attachment->nic->memory);
		attachment->nic->state = *state;
		attachment->nic->state.values.app = (struct app_set){ 0 };
	}
	return error;
}

void nic_report_as(struct nic_process *np, struct attachment *attachment, unsigned parts,
		   enum message_type type)
{
	struct message reply = message_about(type, attachment);

	attachment->unread |= parts;
	reply.announced = attachment->announced;
	reply.error = (uint16_t)nic_read_and_keep(np, attachment, &reply.state);
	nic_tell(np, reply);
	message_clear(&reply);
}

void nic_report_state(struct nic_process *np, struct attachment *attachment, unsigned parts)
{
	nic_report_as(np, attachment, parts, MESSAGE_STATE);
}
