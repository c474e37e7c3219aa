#include "tools/selftest/nic.h"

#include <errno.h>
#include <net/if.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "kernel/clock.h"
#include "kernel/links.h"
#include "kernel/routes.h"
#include "kernel/survey.h"

#define LOOK_INTERVAL 10
/* A link with optics may take this long to train. */
#define RETURN_PATIENCE SECONDS(90)

void tested_nic_rest(msec_t duration)
{
	nanosleep(
		&(struct timespec){ (time_t)(duration / 1000), (long)(duration % 1000) * 1000000 },
		NULL);
}

static void on_link(void *link, struct nlmsghdr *message)
{
	link_parse(message, link);
}

unsigned tested_nic_look(struct tested_nic *nic)
{
	struct link_info now = { 0 };
	unsigned error = links_request(nic->device.sock, nic->device.index, on_link, &now);

	if (error || !now.index)
		return error ? error : ENODEV;
	if (!nic->link.index) {
		nic->link = now;
		return link_probe(nic->device.sock, &nic->link);
	}
	nic->link.up = nic->device.up = now.up;
	nic->link.disabled = now.disabled;
	nic->link.carrying = now.carrying;
	nic->link.carrier_downs = now.carrier_downs;
	nic->link.mtu = now.mtu;
	return 0;
}

static void on_other_link(void *context, struct nlmsghdr *message)
{
	struct tested_nic *nic = context;
	struct link_info other = { 0 };

	if (link_parse(message, &other) && link_shares_wire(&nic->link, &other) &&
	    nic->device.mate_count < WIRE_MATES_MAX)
		nic->device.mate[nic->device.mate_count++] = other.index;
}

unsigned tested_nic_read(struct tested_nic *nic)
{
	unsigned error = tested_nic_look(nic);

	nic_clear(&nic->state);
	nic->state = (struct nic_state){ 0 };
	error = error ? error : nic_read(&nic->device, ALL_PARTS, &nic->memory, &nic->state);
	if (error)
		return error;
	inventory_sync(nic->inventory, nic->device.sock);
	nic->state.routes = routes_count(nic->inventory, &nic->device, &nic->memory.functions);
	return 0;
}

unsigned tested_nic_open(struct tested_nic *nic, const char *name)
{
	struct device *device = &nic->device;
	unsigned error;

	*nic = (struct tested_nic){ { netlink_open(NETLINK_ROUTE), .ports = &nic->no_ports,
				      .addresses = &nic->addresses, .ethtool = &nic->ethtool,
				      .index = if_nametoindex(name) },
				    .events = netlink_open_events(),
				    .inventory = inventory_open(),
				    .ethtool = ethtool_open_requests() };
	error = !device->index			? ENODEV
		: !device->sock || !nic->events ? EPROTONOSUPPORT
						: tested_nic_look(nic);
	if (error)
		return error;
	device->driver = driver_for(nic->link.driver);
	device->can_dcb = nic->link.can_dcb;
	device->master = nic->link.master;
	device->bond = nic->link.bonded ? nic->link.master : 0;
	memcpy(device->bus, nic->link.bus, sizeof(device->bus));
	links_request(device->sock, 0, on_other_link, nic);
	addresses_read(device->sock, &nic->addresses);
	return tested_nic_read(nic);
}

struct survey tested_nic_survey(struct tested_nic *nic)
{
	struct survey survey;

	survey_take(&nic->device, &survey);
	survey.link_up = nic->link.up;
	return survey;
}

struct closing {
	uint32_t index;
	bool seen;
};

static void on_event(void *context, struct nlmsghdr *event)
{
	struct closing *closing = context;
	struct link_info link = { 0 };

	closing->seen |= event->nlmsg_type == RTM_NEWLINK && link_parse(event, &link) &&
			 link.index == closing->index && link.disabled;
}

static void watch_link(struct tested_nic *nic, uint32_t downs, msec_t began, msec_t watch,
		       struct sighting *seen)
{
	msec_t until = clock_now() + watch;

	while (!tested_nic_look(nic)) {
		seen->still_down = !nic->link.up;
		seen->dropped |= !nic->link.up || nic->link.carrier_downs > downs;
		seen->outage = clock_now() - began;
		if (seen->dropped ? nic->link.up || seen->outage > RETURN_PATIENCE
				  : clock_now() >= until)
			return;
		tested_nic_rest(LOOK_INTERVAL);
	}
}

struct sighting tested_nic_write(struct tested_nic *nic, const struct nic_write *write,
				 msec_t watch, struct write_result *result)
{
	struct closing closing = { nic->link.index };
	uint32_t downs = nic->link.carrier_downs;
	bool was_up = nic->link.up;
	struct sighting seen = { 0 };
	msec_t began;

	netlink_drain(nic->events, on_event, &(struct closing){ 0 });
	nic->device.reason[0] = '\0';
	began = clock_now();
	result->error = (uint16_t)nic_write(&nic->device, write, &nic->memory, &nic->state);
	memcpy(result->reason, nic->device.reason, sizeof(result->reason));
	result->read_error = (uint16_t)tested_nic_read(nic);
	nic_copy(&result->state, &nic->state);
	if (was_up)
		watch_link(nic, downs, began, watch, &seen);
	netlink_drain(nic->events, on_event, &closing);
	seen.closed = closing.seen;
	return seen;
}

void tested_nic_close(struct tested_nic *nic)
{
	nic_clear(&nic->state);
	nic_memory_clear(&nic->memory);
	inventory_close(nic->inventory);
	addresses_clear(&nic->addresses);
	nl_socket_free(nic->ethtool.sock);
	nl_socket_free(nic->events);
	nl_socket_free(nic->device.sock);
}
