/* Following links, addresses and other tools' DCB writes. */
#include <errno.h>
#include <linux/rtnetlink.h>
#include <stdlib.h>

#include "dcbxd/privileged/nic_process.h"
#include "kernel/addresses.h"
#include "kernel/clock.h"
#include "kernel/dcbnl.h"
#include "kernel/ethtool.h"
#include "kernel/hotplug.h"
#include "kernel/links.h"
#include "kernel/path.h"
#include "kernel/rdma_cm.h"
#include "kernel/reach.h"
#include "kernel/vlans.h"
#include "util/alloc.h"

#define ALL_LINKS UINT32_MAX
#define RDMA_SETTLE_MS 500
/* Routes come in batches, and on some hosts they never stop changing. */
#define WAYS_SETTLE_MS 100
#define WAYS_INTERVAL_MS 1000

struct link_list {
	struct link_info *link;
	size_t count;
};

static void forget_probe(struct nic_process *np, uint32_t index)
{
	free(u64map_find(&np->probed, index));
	u64map_remove(&np->probed, index);
}

static void clear_probes(struct u64map *probed)
{
	for (size_t i = 0; i < probed->count; i++)
		free(probed->slot[i].value);
	u64map_clear(probed);
}

void watch_clear(struct nic_process *np)
{
	clear_probes(&np->probed);
}

static void copy_probe(struct link_info *link, const struct link_info *known)
{
	memcpy(link->driver, known->driver, sizeof(link->driver));
	memcpy(link->bus, known->bus, sizeof(link->bus));
	link->kind = known->kind;
	link->can_dcb = known->can_dcb;
	link->has_roce = known->has_roce;
	link->physfn = known->physfn;
}

static void keep_probe(struct nic_process *np, const struct link_info *link)
{
	struct link_info *known = allocate(sizeof(*known));

	*known = *link;
	u64map_insert(&np->probed, link->index, known);
}

/* Asks a driver once, and a virtual link never. */
static bool add_probe(struct nic_process *np, struct link_info *link)
{
	const struct link_info *known = u64map_find(&np->probed, link->index);

	if (!link_has_nic(link))
		return true;
	if (known) {
		copy_probe(link, known);
		return true;
	}
	/* If that fails it was renamed, removed or detached, and its next event tries again. */
	if (link_probe(np->requests, link))
		return false;
	keep_probe(np, link);
	return true;
}

static bool report_link(struct nic_process *np, struct link_info *link)
{
	struct attachment *attachment = u64map_find(&np->attachments, link->index);

	if (!add_probe(np, link))
		return false;
	if (attachment)
		attachment->link = *link;
	nic_tell(np, (struct message){ MESSAGE_LINK, link->index, .link = *link });
	return true;
}

static void report_gone(struct nic_process *np, uint32_t index, bool moved)
{
	struct attachment *attachment = u64map_find(&np->attachments, index);

	if (attachment)
		attachment->gone = true;
	forget_probe(np, index);
	nic_tell(np, (struct message){ MESSAGE_LINK_GONE, index, .error = moved ? EXDEV : 0 });
}

static void announce_to(struct nic_process *np, struct attachment *attachment, unsigned parts)
{
	np->announcements = attachment->announced = true;
	attachment->unread |= parts;
}

/* An event names the device and not the writer, so it only causes a reading. */
static void announce(struct nic_process *np, const char *name, uint32_t index, unsigned parts)
{
	for (size_t i = 0; i < np->attachments.count; i++) {
		struct attachment *attachment = np->attachments.slot[i].value;
		const struct link_info *link = &attachment->link;
		bool named = name ? strcmp(link->name, name) == 0
				  : index == link->index || (link->bonded && index == link->master);

		if (attachment->nic && (named || index == ALL_LINKS))
			announce_to(np, attachment, parts);
	}
}

static void announce_all(struct nic_process *np)
{
	announce(np, NULL, ALL_LINKS, ALL_PARTS);
}

/* A port that was chosen for its RoCE device stays a port, so that a lost device is reported. */
static void probe_for_roce(struct nic_process *np, uint32_t index)
{
	const struct link_info *known = u64map_find(&np->probed, index);
	struct link_info link;

	if (known->kind != LINK_PHYSICAL || known->can_dcb || known->has_roce)
		return;
	forget_probe(np, index);
	watch_refresh(np, index, &link);
}

void watch_rdma_settled(struct nic_process *np)
{
	np->rdma_settles_at = 0;
	for (size_t i = np->probed.count; i-- > 0;)
		probe_for_roce(np, (uint32_t)np->probed.slot[i].key);
	announce_all(np);
}

/* A port's reading includes its functions. */
static void announce_port_of(struct nic_process *np, const struct link_info *link)
{
	const struct link_info *function = u64map_find(&np->probed, link->index);

	for (size_t i = 0; function && i < np->attachments.count; i++) {
		struct attachment *attachment = np->attachments.slot[i].value;

		if (!attachment->nic || !link_is_vf_of(function, &attachment->link))
			continue;
		functions_note_link(&attachment->nic->memory.functions, link);
		attachment->function_changed = true;
		announce_to(np, attachment, 0);
	}
}

static void on_ethtool_event(void *np, struct nlmsghdr *event)
{
	announce(np, NULL, ethtool_pause_event(event), 0);
}

void watch_ethtool(struct nic_process *np)
{
	if (!netlink_drain(np->ethtool_events, on_ethtool_event, np))
		announce_all(np);
}

/* The RDMA device of a function concerns only its port, unless a function is a port itself. */
static bool announce_to_port_alone(struct nic_process *np, uint32_t parent)
{
	bool placed = false;

	for (size_t i = 0; i < np->attachments.count; i++) {
		struct attachment *attachment = np->attachments.slot[i].value;

		if (attachment->link.kind == LINK_FUNCTION)
			return false;
		if (attachment->nic &&
		    functions_note_device(&attachment->nic->memory.functions, parent)) {
			announce_to(np, attachment, 0);
			placed = true;
		}
	}
	return placed;
}

void watch_hotplug(struct nic_process *np)
{
	bool device_came = false;
	bool has_rdma_cm;
	uint32_t parent;

	while (np->uevents >= 0 && hotplug_next_rdma(np->uevents, &parent))
		device_came |= !announce_to_port_alone(np, parent);
	has_rdma_cm = rdma_cm_available();
	if (device_came || has_rdma_cm != np->had_rdma_cm)
		announce_all(np);
	if (device_came)
		np->rdma_settles_at = clock_now() + RDMA_SETTLE_MS;
	np->had_rdma_cm = has_rdma_cm;
}

/* The carrier only moves forward: it is lost, which the kernel counts, and then it returns. */
static bool carrier_predates(const struct link_info *event, const struct link_info *known)
{
	if (event->carrier_downs != known->carrier_downs)
		return event->carrier_downs < known->carrier_downs;
	return known->up && !event->up && !event->disabled;
}

/*
 * An event may have waited in its queue while the link was read afresh. The engine would count its
 * loss of the link a second time, and not as our own, so the link is read once more instead.
 */
static void report_event(struct nic_process *np, struct link_info *link)
{
	const struct attachment *attachment = u64map_find(&np->attachments, link->index);

	if (attachment && !attachment->gone && carrier_predates(link, &attachment->link))
		watch_refresh(np, link->index, link);
	else
		report_link(np, link);
}

static void on_link_event(struct nic_process *np, struct nlmsghdr *event)
{
	struct link_info link;

	if (!link_parse(event, &link))
		return;
	if (event->nlmsg_type == RTM_NEWLINK)
		report_event(np, &link);
	announce_port_of(np, &link);
	if (event->nlmsg_type == RTM_DELLINK)
		report_gone(np, link.index, link_left_namespace(event));
	if (vlan_parent(event))
		announce(np, NULL, vlan_parent(event), PART_VLANS | PART_PATH);
}

static void on_event(void *context, struct nlmsghdr *event)
{
	struct nic_process *np = context;
	char name[LINK_NAME_SIZE];

	switch (event->nlmsg_type) {
	case RTM_NEWLINK:
	case RTM_DELLINK:
		on_link_event(np, event);
		break;
	case RTM_NEWADDR:
	case RTM_DELADDR:
		np->addresses_changed |= address_event_matters(event);
		break;
	case RTM_SETDCB:
		dcbnl_event_name(event, name);
		announce(np, name, 0, PART_MARKS);
		break;
	default:
		break;
	}
}

void watch_drain(struct nic_process *np)
{
	if (netlink_drain(np->events, on_event, np))
		return;
	log_line(&np->options->log, LEVEL_DEBUG, "link events were lost; reading all links again");
	np->links_lost = np->addresses_changed = true;
	announce_all(np);
}

static void collect(void *context, struct nlmsghdr *message)
{
	struct link_list *list = context;
	struct link_info link;

	if (!link_parse(message, &link))
		return;
	if ((list->count & (list->count - 1)) == 0)
		list->link = resize(list->link, list->count ? 2 * list->count : 1, sizeof(link));
	list->link[list->count++] = link;
}

unsigned watch_refresh(struct nic_process *np, uint32_t index, struct link_info *link)
{
	struct link_list list = { 0 };
	unsigned error = links_request(np->requests, index, collect, &list);

	if (!error && (list.count == 0 || !report_link(np, list.link)))
		error = ENODEV;
	if (!error)
		*link = list.link[0];
	free(list.link);
	return error;
}

/*
 * A dump that links came and went during may miss some, so it may not declare any gone. A NIC that
 * its driver has detached answers no probe, and stays what it was known to be.
 */
static void report_all_links(struct nic_process *np)
{
	struct link_list list = { 0 };
	bool complete = links_request(np->requests, 0, collect, &list) == 0;
	struct u64map former = np->probed;

	np->probed = (struct u64map){ 0 };
	nic_tell(np, (struct message){ .type = MESSAGE_DUMP_BEGIN });
	for (size_t i = 0; i < list.count; i++) {
		struct link_info *link = &list.link[i];
		const struct link_info *known = u64map_find(&former, link->index);

		link->has_roce = known && known->has_roce;
		if (!report_link(np, link) && known) {
			keep_probe(np, known);
			report_link(np, link);
		}
	}
	nic_tell(np, (struct message){ MESSAGE_DUMP_END, .error = complete ? 0 : EAGAIN });
	np->links_lost = !complete;
	clear_probes(&former);
	free(list.link);
}

void watch_path(struct nic_process *np, struct attachment *attachment, bool rerouted)
{
	struct device device = nic_device(np, &attachment->link);
	struct link_info link;
	struct nic_state now;

	if (!attachment->nic || device_look_up(&device))
		return;
	now = attachment->nic->state;
	if (rerouted || !reach_is_steady(&now) ||
	    !gateways_are_steady(&attachment->nic->gateways, np->requests))
		nic_reach(np, &attachment->link, &now);
	if (rerouted)
		path_read_interfaces(&device, &now);
	path_read(&device, &attachment->nic->memory.gids, &now);
	if (nic_identical(&now, &attachment->nic->state))
		return;
	/* A reading shows a lost carrier before its event arrives. Link-up reads the NIC anyway. */
	if (!watch_refresh(np, device.index, &link) &&
	    (link.up || now.link_fault != attachment->nic->state.link_fault))
		nic_report_state(np, attachment, ALL_PARTS & ~PART_FUNCTIONS);
}

static void report_addresses(struct nic_process *np)
{
	struct address_list list = { 0 };

	np->addresses_changed = addresses_read(np->requests, &list) == EAGAIN;
	nic_tell(np, (struct message){ MESSAGE_ADDRESSES,
				       .data = { (const uint8_t *)list.address,
						 list.count * sizeof(*list.address) } });
	addresses_clear(&np->addresses);
	np->addresses = list;
	for (size_t i = 0; i < np->attachments.count; i++)
		watch_path(np, np->attachments.slot[i].value, true);
}

/* Most events concern no port, so the driver is asked only where something may have changed. */
static void watch_way(struct nic_process *np, struct attachment *attachment)
{
	struct device device = nic_device(np, &attachment->link);
	struct nic_state now;

	if (!attachment->nic || !attachment->link.up)
		return;
	now = attachment->nic->state;
	nic_reach(np, &attachment->link, &now);
	path_read_interfaces(&device, &now);
	if (!nic_identical(&now, &attachment->nic->state) || attachment->link.bonded ||
	    (nic_main_way(&now)->outcome && !now.has_gid))
		watch_path(np, attachment, true);
}

int watch_ways(struct nic_process *np)
{
	msec_t now = clock_now();

	if (np->inventory && np->inventory->rerouted && !np->ways_due)
		np->ways_due = later(now + WAYS_SETTLE_MS, np->ways_read_at + WAYS_INTERVAL_MS);
	if (!np->inventory || !np->ways_due)
		return -1;
	if (now < np->ways_due)
		return (int)(np->ways_due - now);
	np->inventory->rerouted = false;
	np->ways_due = 0;
	np->ways_read_at = now;
	for (size_t i = 0; i < np->attachments.count; i++)
		watch_way(np, np->attachments.slot[i].value);
	return 0;
}

void watch_catch_up(struct nic_process *np)
{
	if (np->addresses_changed)
		report_addresses(np);
	if (np->links_lost)
		report_all_links(np);
	for (size_t i = 0; np->announcements && i < np->attachments.count; i++) {
		struct attachment *attachment = np->attachments.slot[i].value;

		if (attachment->announced)
			nic_report_state(np, attachment, 0);
	}
	np->announcements = false;
}
