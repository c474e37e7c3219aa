#include "replay/simulator.h"

#include <stdlib.h>

#include "core/dcbx/describe.h"
#include "util/alloc.h"

/* The highest unicast address: a willing station wins the tie, so its offer is seen adopted. */
#define LISTENER ((struct mac){ { 0xfe, 0xff, 0xff, 0xff, 0xff, 0xff } })

static struct station *station_at(const struct stage *stage, size_t position)
{
	return stage->stations.slot[position].value;
}

static void on_event(void *context, const struct port *port, const struct port_event *event)
{
	struct stage *stage = context;
	struct port_event told = *event;
	struct text message;

	if (event->kind == EVENT_WRITE && strncmp(event->message, "wrote ", 6) == 0) {
		message = text_of("would write %s", event->message + 6);
		told.message = message.s;
	}
	timeline_add(stage->timeline, stage->now, stage->frame, port->link.name, &told);
}

void stage_poll(struct stage *stage, struct station *station)
{
	struct port *port = &station->port;
	struct port_actions actions;

	for (port_poll(port, stage->now, &actions); actions.write;
	     port_poll(port, stage->now, &actions))
		port_write_as_forecast(port, !stage->recording, stage->now);
	station->deadline = actions.deadline;
	stage->deadline = earlier(stage->deadline, actions.deadline);
}

static void apply_choices(const struct stage *stage, struct recorded_port *as)
{
	struct link_info *link = &as->link;

	if (stage->port_name)
		set_string(link->name, sizeof(link->name), stage->port_name);
	if (!stage->driver)
		return;
	set_string(link->driver, sizeof(link->driver), stage->driver);
	if (!link->can_dcb)
		as->nic = nic_blank();
	link->kind = LINK_PHYSICAL;
	link->can_dcb = true;
}

struct station *stage_add_station(struct stage *stage, struct mac name, struct recorded_port *as)
{
	struct port_query query = { &as->link, as->bond[0] ? as->bond : NULL, as->named };
	struct port_policy policy;
	struct station *station;

	apply_choices(stage, as);
	/* The built-in policy's glob would pass over a recorded veth. */
	query.named |= stage->config->file_count == 0;
	if (!config_resolve(stage->config, &query, &policy)) {
		stage->unmatched++;
		return NULL;
	}
	stage->policy_observes = policy.observe;
	policy.observe |= as->observe;
	/* Several stations cannot all be shown under the one name. */
	if (stage->stations.count > 0)
		set_string(as->link.name, sizeof(as->link.name), describe_mac(name).s);
	memory_move_clock(&as->memory, stage->now);
	station = allocate(sizeof(*station));
	index_insert(&stage->stations, mac_number(name), station);
	port_init(&station->port,
		  &(struct port_setup){ .link = &as->link,
					.policy = &policy,
					.host = &stage->host,
					.chassis = as->link.mac,
					.nic = as->link.can_dcb ? &as->nic : NULL,
					.memory = as->remembered ? &as->memory : NULL,
					.observer = { on_event, stage },
					.own_recording = stage->recording,
					.recorded = true },
		  stage->now);
	policy_clear(&policy);
	stage_poll(stage, station);
	return station;
}

static struct station *add_plain_station(struct stage *stage, struct mac name)
{
	struct recorded_port plain = {
		.link = { .mac = stage->playing ? stage->self : LISTENER,
			  .driver = "plain",
			  .kind = LINK_PHYSICAL,
			  .can_dcb = true,
			  .up = true,
			  .mtu = 1500 },
		.nic = nic_blank(),
	};

	set_string(plain.link.name, sizeof(plain.link.name), describe_mac(name).s);
	return stage_add_station(stage, name, &plain);
}

struct station *stage_station_for(struct stage *stage, struct mac sender)
{
	struct mac name = stage->playing ? stage->self : sender;
	struct station *station = index_find(&stage->stations, mac_number(name));

	if (station || stage->recording)
		return station;
	if (stage->stations.count < STATIONS_MAX)
		return add_plain_station(stage, name);
	stage->overflowed++;
	return NULL;
}

void stage_play(struct stage *stage, struct station *station, struct bytes frame, bool own)
{
	struct port *port = &station->port;
	bool changed = own ? stage->recording : port_receive(port, frame, stage->now);

	if (own && stage->recording)
		port_recall_sent(port, frame, stage->now);
	if (stage->repeats_for)
		port_vouch(port, frame, stage->now + stage->repeats_for);
	stage->repeats_for = 0;
	if (changed)
		stage_poll(stage, station);
}

void stage_advance(struct stage *stage, msec_t time)
{
	stage->frame = 0;
	while (stage->deadline <= time) {
		stage->now = later(stage->now, stage->deadline);
		stage->deadline = NEVER;
		for (size_t i = 0; i < stage->stations.count; i++) {
			struct station *station = station_at(stage, i);

			if (station->deadline <= stage->now)
				stage_poll(stage, station);
			stage->deadline = earlier(stage->deadline, station->deadline);
		}
	}
	stage->now = later(stage->now, time);
}

void stage_conclude(struct stage *stage)
{
	stage->frame = 0;
	/* A recording is to end as the daemon stood, waiting or not. */
	for (size_t i = 0; !stage->recording && i < stage->stations.count; i++) {
		port_conclude(&station_at(stage, i)->port, stage->now);
		stage_poll(stage, station_at(stage, i));
	}
}

/* There is no `dcbctl peer` to ask afterwards, so the neighbours are given in full. */
json_t *stage_report(const struct stage *stage)
{
	json_t *ports = json_array();

	for (size_t i = 0; i < stage->stations.count; i++) {
		const struct port *port = &station_at(stage, i)->port;
		json_t *json = report_port(port, stage->now);

		json_object_update_new(json, report_peers(port, stage->now));
		if (stage->dscp >= 0)
			report_add_dscp(json, port, (uint8_t)stage->dscp);
		json_array_append_new(ports, json);
	}
	return ports;
}

void stage_clear(struct stage *stage)
{
	for (size_t i = 0; i < stage->stations.count; i++) {
		port_clear(&station_at(stage, i)->port);
		free(station_at(stage, i));
	}
	index_clear(&stage->stations);
}
