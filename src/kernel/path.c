#include "kernel/path.h"

#include <glob.h>
#include <linux/ethtool.h>
#include <linux/if_link.h>
#include <stdlib.h>

#include "kernel/ethtool.h"
#include "kernel/files.h"
#include "kernel/links.h"
#include "kernel/membership.h"
#include "kernel/pcie.h"
#include "kernel/vlans.h"

#define STATE_FILE_SIZE 4096

static void read_versions(struct device *device, struct nic_state *state)
{
	struct ethtool_drvinfo driver = { .cmd = ETHTOOL_GDRVINFO };

	device_ethtool(device, &driver);
	set_string(state->firmware_version.s, sizeof(state->firmware_version.s), driver.fw_version);
	set_string(state->driver_version.s, sizeof(state->driver_version.s), driver.version);
}

static void read_rdma_port(struct gid_search *gids, struct nic_state *state)
{
	const struct rdma_port *rdma = &state->rdma;
	bool present = nic_has_roce_device(state);

	state->rdma_active =
		present &&
		strstr(file_line(
			       text_of(RDMA_CLASS "/%s/ports/%u/state", rdma->device, rdma->port).s)
			       .s,
		       "ACTIVE");
	state->has_gid = present && gids_find(rdma, &nic_main_way(state)->source, gids);
	state->gid_index = state->has_gid ? (uint16_t)gids->slot : 0;
	/* A device that comes later fills its table from the start. */
	gids->found_none |= !present;
}

static uint32_t interface_number(const char *pattern, const char *interface)
{
	uint64_t number = 0;

	file_number(driver_expand(pattern, (struct driver_names){ interface, "" }).s, &number);
	return (uint32_t)number;
}

static void on_qdisc(void *has_classes, struct nlmsghdr *reply)
{
	char kind[LINK_NAME_SIZE];

	attr_string(link_attr(reply, IFLA_QDISC), kind, sizeof(kind));
	*(bool *)has_classes = strcmp(kind, "mqprio") == 0 || strcmp(kind, "taprio") == 0;
}

/* The kernel does not tell their number, but a driver that makes some has its last queue in another
 * than class 0. */
static bool has_traffic_classes(const struct device *device)
{
	struct device base = { .sock = device->sock,
			       .index = device->bond ? device->bond : device->index };
	bool found = false;
	glob_t queues = { 0 };

	links_request(base.sock, base.index, on_qdisc, &found);
	if (found || device_look_up(&base))
		return found;
	glob(text_of("/sys/class/net/%s/queues/tx-*", base.name).s, GLOB_NOSORT, NULL, &queues);
	if (queues.gl_pathc > 1) {
		struct text last = text_of("/sys/class/net/%s/queues/tx-%zu/traffic_class",
					   base.name, queues.gl_pathc - 1);

		found = strcmp(file_line(last.s).s, "0") != 0;
	}
	globfree(&queues);
	return found;
}

/* A port in a bridge has its address there, but one in a VRF keeps its own. */
void path_read_interfaces(struct device *device, struct nic_state *state)
{
	struct addressed_vlan vlan = vlans_addressed(device, &state->addressed_vlans);
	struct device direct = { .sock = device->sock,
				 .index = address_of(device->addresses, device->index) ||
							  !device->master
						  ? device->index
						  : device->master };
	bool addressed = address_of(device->addresses, direct.index) && !device_look_up(&direct);

	state->vlan_mtu = (uint16_t)vlan.mtu;
	state->vlan_name = vlan.name;
	state->vlan_down = vlan.down;
	state->vlans_on_classes = state->addressed_vlans.count && has_traffic_classes(device);
	state->direct_mtu =
		addressed ? (uint16_t)interface_number("/sys/class/net/{port}/mtu", direct.name)
			  : 0;
	state->bond_name = (struct interface_name){ 0 };
	if (direct.index != device->index)
		set_string(state->bond_name.s, sizeof(state->bond_name.s), direct.name);
}

static bool file_has(const char *path, const char *part)
{
	char text[STATE_FILE_SIZE + 1] = "";
	struct writer content = writer_into((uint8_t *)text, STATE_FILE_SIZE);

	file_read(path, &content);
	return strstr(text, part);
}

/* Each of the two keeps a file for every interface, named by its index. */
static enum network_manager find_manager(uint32_t index)
{
	if (file_has(text_of("/run/systemd/netif/links/%u", index).s, "NETWORK_FILE="))
		return MANAGER_NETWORKD;
	return file_has(text_of("/run/NetworkManager/devices/%u", index).s, "managed=true")
		       ? MANAGER_NETWORK_MANAGER
		       : MANAGER_NONE;
}

void path_read(struct device *device, struct gid_search *gids, struct nic_state *state)
{
	state->path_known = true;
	state->speed = ethtool_read_speed(device);
	state->manager = (uint8_t)find_manager(device->index);
	membership_read(device, state);
	read_versions(device, state);
	pcie_read(device->name, false, state);
	state->link_fault =
		device->up ? 0 : ethtool_read_link_fault(device->ethtool, device->index);
	read_rdma_port(gids, state);
}
