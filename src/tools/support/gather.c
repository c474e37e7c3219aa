/* The parts of a report that are not the daemon's replies as they stand. */
#include <fnmatch.h>
#include <net/if.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/links.h"
#include "kernel/raw.h"
#include "record/notes.h"
#include "report/reader.h"
#include "tools/support/report_file.h"
#include "util/alloc.h"

static void decode_note(json_t *frame)
{
	size_t room = strlen(string_of(frame, "data")) / 2;
	struct writer octets = writer_into(allocate(room), room);

	read_hex(string_of(frame, "data"), &octets);
	json_object_del(frame, "data");
	if (octets.len > ETHER_HEADER_LEN)
		json_object_set_new(frame, "note",
				    note_parse((struct bytes){ octets.start + ETHER_HEADER_LEN,
							       octets.len - ETHER_HEADER_LEN }));
	free(octets.start);
}

json_t *report_frames(const json_t *reply)
{
	json_t *frame;
	size_t i;

	json_array_foreach(member(reply, "frames"), i, frame) {
		if (strcmp(string_of(frame, "kind"), "note") == 0)
			decode_note(frame);
	}
	return json_incref(member(reply, "frames"));
}

static void take_dcbnl(void *raw, struct bytes reply)
{
	put(raw, "dcbnl", report_hex(reply));
}

/* A large host has thousands for its queues, which say nothing of DCB. */
static void take_statistic(void *raw, const char *name, uint64_t value)
{
	if (fnmatch("@(rx|tx|ch|?([rt]x_)queue_|\\[)[0-9]*", name, FNM_EXTMATCH) != 0 || value)
		put(member(raw, "statistics"), text_escaped(name).s,
		    json_integer((json_int_t)value));
}

static void take_file(void *raw, const char *path, const char *content)
{
	put(member(raw, "files"), text_escaped(path).s, report_string(content));
}

json_t *report_raw(const json_t *port)
{
	struct reported_port reported = reported_port_read(port);
	struct device device = { netlink_open(NETLINK_ROUTE), driver_for(reported.driver),
				 .index = if_nametoindex(reported.name) };
	struct rdma_port rdma = { .port = reported.roce.rdma_port };
	json_t *raw = NULL;

	set_string(device.bus, sizeof(device.bus), reported.bus);
	set_string(rdma.device, sizeof(rdma.device), reported.roce.rdma_device);
	if (reported.has_nic && device.sock && device.index && !device_look_up(&device)) {
		raw = json_pack("{sn s{} s{}}", "dcbnl", "statistics", "files");
		raw_read(&device, &rdma,
			 &(struct raw_visitor){ take_dcbnl, take_statistic, take_file, raw });
	}
	nl_socket_free(device.sock);
	reported_port_clear(&reported);
	return raw;
}
