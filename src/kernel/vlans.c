#include "kernel/vlans.h"

#include <dirent.h>
#include <linux/if.h>
#include <linux/rtnetlink.h>

#include "kernel/links.h"

#define UPPER "upper_"
#define NIBBLE(from) (0xfU << vlan_map_shift(from))

struct vlan {
	int index; /* 0 if the device is no VLAN */
	uint32_t map, mtu;
	uint16_t id;
	struct interface_name name;
	bool down;
};

typedef unsigned vlan_visitor(struct device *device, struct vlan vlan, void *context);

uint32_t vlan_parent(struct nlmsghdr *event)
{
	char kind[IFNAMSIZ];

	attr_string(attr_within(link_attr(event, IFLA_LINKINFO), IFLA_INFO_KIND), kind,
		    sizeof(kind));
	return strcmp(kind, "vlan") == 0 && !link_attr(event, IFLA_LINK_NETNSID)
		       ? attr_u32(link_attr(event, IFLA_LINK))
		       : 0;
}

static void on_link(void *context, struct nlmsghdr *reply)
{
	struct nlattr *map = attr_within(
		attr_within(link_attr(reply, IFLA_LINKINFO), IFLA_INFO_DATA), IFLA_VLAN_EGRESS_QOS);
	struct ifla_vlan_qos_mapping entry;
	struct vlan *vlan = context;
	struct nlattr *attr;
	int left;

	if (!vlan_parent(reply))
		return;
	vlan->index = ((const struct ifinfomsg *)nlmsg_data(reply))->ifi_index;
	vlan->down = !(((const struct ifinfomsg *)nlmsg_data(reply))->ifi_flags & IFF_UP);
	attr_copy(attr_within(attr_within(link_attr(reply, IFLA_LINKINFO), IFLA_INFO_DATA),
			      IFLA_VLAN_ID),
		  &vlan->id, sizeof(vlan->id));
	vlan->mtu = attr_u32(link_attr(reply, IFLA_MTU));
	attr_string(link_attr(reply, IFLA_IFNAME), vlan->name.s, sizeof(vlan->name.s));
	if (!map)
		return;
	nla_for_each_nested(attr, map, left) {
		if (attr_copy(attr, &entry, sizeof(entry)) && entry.from < PRIORITY_COUNT)
			vlan->map |= (entry.to & 7) << vlan_map_shift(entry.from);
	}
}

static struct vlan look_up(struct nl_sock *sock, const char *name)
{
	struct ifinfomsg header = { .ifi_family = AF_UNSPEC };
	struct nl_msg *request = netlink_message(RTM_GETLINK, 0, &header, sizeof(header));
	struct vlan vlan = { 0 };

	nla_put_string(request, IFLA_IFNAME, name);
	netlink_request(sock, request, on_link, &vlan);
	return vlan;
}

/* sysfs lists a device's uppers, which spares us a dump of all the host's links. */
static unsigned visit_vlans(struct device *device, vlan_visitor *visit, void *context)
{
	struct device base = { .sock = device->sock,
			       .index = device->bond ? device->bond : device->index };
	DIR *folder =
		device_look_up(&base) ? NULL : opendir(text_of("/sys/class/net/%s", base.name).s);
	const struct dirent *entry;
	unsigned error = 0;

	while (folder && !error && (entry = readdir(folder))) {
		struct vlan vlan = { 0 };

		if (strncmp(entry->d_name, UPPER, strlen(UPPER)) == 0)
			vlan = look_up(device->sock, entry->d_name + strlen(UPPER));
		if (vlan.index)
			error = visit(device, vlan, context);
	}
	if (folder)
		closedir(folder);
	return error;
}

static uint32_t merged_map(uint32_t map, uint32_t other)
{
	for_each_priority(from) {
		if ((map ^ other) & NIBBLE(from))
			map |= NIBBLE(from);
	}
	return map;
}

static unsigned merge(struct device *device, struct vlan vlan, void *context)
{
	struct nic_state *state = context;
	uint32_t all = state->vlan_count++ ? state->settings.number[ITEM_VLAN_MAP] : vlan.map;

	setting_store_number(&state->settings, ITEM_VLAN_MAP, merged_map(all, vlan.map));
	return 0;
}

void vlans_read(struct device *device, struct nic_state *state)
{
	state->vlan_count = 0;
	visit_vlans(device, merge, state);
}

static void list_vlan(struct addressed_vlans *list, struct vlan vlan)
{
	struct vlan_egress *last = &list->vlan[LISTED_VLANS - 1];

	if (list->count < LISTED_VLANS)
		list->vlan[list->count] = (struct vlan_egress){ vlan.name, vlan.map, vlan.id };
	else
		last->map = merged_map(last->map, vlan.map);
	list->count++;
}

struct addressed {
	struct addressed_vlan widest;
	struct addressed_vlans *list;
};

static unsigned note_addressed(struct device *device, struct vlan vlan, void *context)
{
	struct addressed *found = context;
	struct addressed_vlan *widest = &found->widest;
	bool better = vlan.down == widest->down ? vlan.mtu > widest->mtu : !vlan.down;

	if (!address_of(device->addresses, (uint32_t)vlan.index))
		return 0;
	if (better || !widest->index)
		*widest = (struct addressed_vlan){ (uint32_t)vlan.index, vlan.mtu, vlan.name,
						   vlan.down };
	if (!vlan.down)
		list_vlan(found->list, vlan);
	return 0;
}

struct addressed_vlan vlans_addressed(struct device *device, struct addressed_vlans *list)
{
	struct addressed found = { .list = list };

	*list = (struct addressed_vlans){ 0 };
	visit_vlans(device, note_addressed, &found);
	return found.widest;
}

/* The kernel merges these into the map that is there. What is marked as mixed is left. */
static void put_map(struct nl_msg *request, uint32_t wanted)
{
	struct nlattr *map = nla_nest_start(request, IFLA_VLAN_EGRESS_QOS);

	for_each_priority(from) {
		struct ifla_vlan_qos_mapping entry = { from, vlan_map_at(wanted, from) };

		if (entry.to != VLAN_MAP_MIXED)
			nla_put(request, IFLA_VLAN_QOS_MAPPING, sizeof(entry), &entry);
	}
	nla_nest_end(request, map);
}

static unsigned set_map(struct device *device, int index, uint32_t map)
{
	struct ifinfomsg header = { .ifi_family = AF_UNSPEC, .ifi_index = index };
	struct nl_msg *request = netlink_message(RTM_NEWLINK, 0, &header, sizeof(header));
	struct nlattr *info = nla_nest_start(request, IFLA_LINKINFO);
	struct nlattr *data;

	nla_put_string(request, IFLA_INFO_KIND, "vlan");
	data = nla_nest_start(request, IFLA_INFO_DATA);
	put_map(request, map);
	nla_nest_end(request, data);
	nla_nest_end(request, info);
	return device_request(device, request, NULL, NULL);
}

struct mapping {
	uint32_t map, changed; /* the second has the bits of the entries to write */
	struct former *former;
};

static unsigned change_map(struct device *device, struct vlan vlan, void *context)
{
	const struct mapping *mapping = context;

	former_note(mapping->former, (struct former_value){ ITEM_VLAN_MAP, (uint32_t)vlan.index,
							    mapping->changed, vlan.map });
	return set_map(device, vlan.index, mapping->map | ~mapping->changed);
}

unsigned vlans_write(struct device *device, const struct nic_write *write,
		     const struct nic_state *have, struct former *former)
{
	struct mapping mapping = { write->number, 0, former };

	for_each_priority(from) {
		if ((write->number ^ have->settings.number[ITEM_VLAN_MAP]) & NIBBLE(from))
			mapping.changed |= NIBBLE(from);
	}
	return visit_vlans(device, change_map, &mapping);
}

unsigned vlans_put_back(struct device *device, const struct former_value *value)
{
	return set_map(device, (int)value->device, value->value | ~value->mask);
}
