#include "tools/replay/simulator.h"

#include <stdlib.h>

#include "core/findings/status.h"
#include "core/host/bond.h"
#include "core/model/describe.h"
#include "util/alloc.h"

/* The highest unicast address: a willing station wins the tie, so its offer is seen adopted. */
#define LISTENER ((struct mac){ { 0xfe, 0xff, 0xff, 0xff, 0xff, 0xff } })

static struct sim_port *station_at(const struct simulator *simulator, size_t position)
{
	return simulator->stations.slot[position].value;
}

/* A recording is of one port, whatever else its file has been merged with. */
static uint64_t key_of(const struct simulator *simulator, struct mac name)
{
	return mac_number(name) << 16 | (simulator->recording ? 0 : simulator->link.number);
}

struct sim_port *simulator_find_station(const struct simulator *simulator, struct mac sender)
{
	return u64map_find(&simulator->stations,
			   key_of(simulator, simulator->playing ? simulator->self : sender));
}

static void on_event(void *context, const struct port_event *event)
{
	const struct sim_port *station = context;
	const struct simulator *simulator = station->simulator;

	timeline_add(simulator->timeline, simulator->now, simulator->frame, station->name, event);
}

void simulator_remark(struct simulator *simulator, const struct port *port, enum cause cause,
		      const char *message)
{
	struct port_event event = { EVENT_CHANGE, LEVEL_WARNING, cause, .message = message };

	timeline_add(simulator->timeline, simulator->now, simulator->frame, port_link(port)->name,
		     &event);
}

void simulator_poll(struct simulator *simulator, struct sim_port *station)
{
	struct port *port = station->port;
	struct port_actions actions;

	for (port_poll(port, simulator->now, &actions); actions.write;
	     port_poll(port, simulator->now, &actions))
		port_write_as_forecast(port, !simulator->recording, simulator->now);
	station->deadline = actions.deadline;
	simulator->deadline = earlier(simulator->deadline, actions.deadline);
}

static void apply_choices(const struct simulator *simulator, struct recorded_port *as)
{
	struct link_info *link = &as->link;

	if (simulator->port_name)
		set_string(link->name, sizeof(link->name), simulator->port_name);
	if (!simulator->driver)
		return;
	set_string(link->driver, sizeof(link->driver), simulator->driver);
	if (!link->can_dcb)
		as->nic = nic_blank();
	link->kind = LINK_PHYSICAL;
	link->can_dcb = true;
}

struct sim_port *simulator_add_station(struct simulator *simulator, struct mac name,
				       struct recorded_port *as)
{
	struct port_query query = { &as->link, as->bond[0] ? as->bond : NULL, as->named };
	struct port_policy policy;
	struct sim_port *station;

	apply_choices(simulator, as);
	/* The built-in policy's glob would pass over a recorded veth. */
	query.named |= simulator->config->file_count == 0;
	if (!config_resolve(simulator->config, &query, &policy)) {
		simulator->unmatched++;
		return NULL;
	}
	simulator->policy_observes = policy.observe;
	/* Only a recording shows the NIC. Observing a blank one would find all traffic lossy. */
	policy.observe = simulator->recording && (policy.observe || as->observe);
	bond_share_mtu(&policy, as->bond_mtu);
	/* Several stations cannot all be shown under the one name. */
	if (simulator->stations.count > 0 ||
	    (!simulator->recording && (!simulator->port_name || *simulator->link.name)))
		set_string(as->link.name, sizeof(as->link.name),
			   text_of("%s%s%s", describe_mac(name).s, *simulator->link.name ? "@" : "",
				   simulator->link.name)
				   .s);
	saved_reconcile_move_clock(&as->saved.reconcile, simulator->now);
	station = allocate(sizeof(*station));
	station->simulator = simulator;
	station->link = simulator->link.number;
	memcpy(station->name, as->link.name, sizeof(station->name));
	u64map_insert(&simulator->stations, key_of(simulator, name), station);
	station->port =
		port_new(&(struct port_setup){ .link = &as->link,
					       .policy = &policy,
					       .host = &simulator->host,
					       .chassis = as->link.mac,
					       .nic = link_has_nic(&as->link) ? &as->nic : NULL,
					       .saved = as->remembered ? &as->saved : NULL,
					       .observer = { on_event, station },
					       .own_recording = simulator->recording,
					       .recorded_use = as->surveys,
					       .simulated = true },
			 simulator->now);
	if (simulator->policy_observes && !policy.observe)
		simulator_remark(simulator, station->port, CAUSE_START,
				 "the policy only observes, but a capture does not show the NIC, "
				 "so the replay goes on as if dcbxd could write");
	policy_clear(&policy);
	simulator_poll(simulator, station);
	return station;
}

static struct sim_port *add_plain_station(struct simulator *simulator, struct mac name)
{
	struct recorded_port plain = {
		.link = { .mac = simulator->playing ? simulator->self : LISTENER,
			  .driver = "plain",
			  .kind = LINK_PHYSICAL,
			  .can_dcb = true,
			  .up = true,
			  .mtu = 1500 },
		.nic = nic_blank(),
	};

	set_string(plain.link.name, sizeof(plain.link.name), describe_mac(name).s);
	return simulator_add_station(simulator, name, &plain);
}

struct sim_port *simulator_station_for(struct simulator *simulator, struct mac sender)
{
	struct mac name = simulator->playing ? simulator->self : sender;
	struct sim_port *station = simulator_find_station(simulator, sender);

	if (station || simulator->recording)
		return station;
	if (simulator->stations.count < STATIONS_MAX)
		return add_plain_station(simulator, name);
	simulator->overflowed++;
	return NULL;
}

void simulator_play_roce(struct simulator *simulator, struct roce_packet packet)
{
	struct marked *marked = u64map_find(&simulator->unjudged, simulator->link.number);

	if (packet.cnp)
		return;
	if (!marked) {
		marked = allocate(sizeof(*marked));
		marked->link = simulator->link;
		u64map_insert(&simulator->unjudged, simulator->link.number, marked);
	}
	marked->count[packet.dscp][packet.vlan_priority]++;
	marked->total++;
}

static void judge_traffic(struct simulator *simulator, uint32_t link, bool at_end)
{
	struct marked *marked = u64map_find(&simulator->unjudged, link);
	bool has_port = false;
	bool judged = false;

	for (size_t i = 0; marked && !at_end && i < simulator->stations.count; i++) {
		const struct port_view port = port_view(station_at(simulator, i)->port);

		if (station_at(simulator, i)->link == link &&
		    (!port.peer->present || port_in_transition(&port)))
			return;
	}
	for (size_t i = 0; marked && i < simulator->stations.count; i++) {
		struct sim_port *station = station_at(simulator, i);
		const struct port_view port = port_view(station->port);

		if (station->link != link)
			continue;
		judged |= traffic_judge(&station->traffic, marked, &port);
		has_port = true;
	}
	if (marked && (has_port || at_end)) {
		simulator->passed_over += judged ? 0 : marked->total;
		u64map_remove(&simulator->unjudged, link);
		free(marked);
	}
}

void simulator_play(struct simulator *simulator, struct sim_port *station, struct bytes frame,
		    bool own)
{
	struct port *port = station->port;
	bool changed;

	judge_traffic(simulator, station->link, false);
	changed = own ? simulator->recording : port_receive(port, frame, simulator->now);
	if (own && simulator->recording)
		port_recall_sent(port, frame, simulator->now);
	if (simulator->repeats_for)
		port_vouch(port, frame, simulator->now + simulator->repeats_for);
	simulator->repeats_for = 0;
	if (changed)
		simulator_poll(simulator, station);
}

void simulator_play_pause(struct simulator *simulator, struct mac sender, uint8_t priorities)
{
	struct sim_port *station = simulator_find_station(simulator, sender);

	if (!station || mac_compare(port_view(station->port).peer->mac, sender) != 0)
		return;
	port_see_pause(station->port, priorities);
	simulator_poll(simulator, station);
}

void simulator_advance(struct simulator *simulator, msec_t time)
{
	simulator->frame = 0;
	while (simulator->deadline <= time) {
		simulator->now = later(simulator->now, simulator->deadline);
		simulator->deadline = NEVER;
		for (size_t i = 0; i < simulator->stations.count; i++) {
			struct sim_port *station = station_at(simulator, i);

			if (station->deadline <= simulator->now)
				simulator_poll(simulator, station);
			simulator->deadline = earlier(simulator->deadline, station->deadline);
		}
	}
	simulator->now = later(simulator->now, time);
}

/* On a link without LLDP, only a policy can say what is lossless. */
static void give_port(struct simulator *simulator, const struct marked *marked)
{
	struct sim_port *station;

	for (size_t i = 0; i < simulator->stations.count; i++) {
		if (station_at(simulator, i)->link == marked->link.number)
			return;
	}
	simulator->link = marked->link;
	station = simulator_station_for(simulator, LISTENER);
	if (station && !simulator->recording)
		port_do_without_lldp(station->port);
}

void simulator_conclude(struct simulator *simulator)
{
	simulator->frame = 0;
	for (size_t i = 0; i < simulator->unjudged.count && simulator->config->file_count > 0; i++)
		give_port(simulator, simulator->unjudged.slot[i].value);
	/* A recording is to end as the daemon stood, waiting or not. */
	for (size_t i = 0; !simulator->recording && i < simulator->stations.count; i++) {
		port_conclude(station_at(simulator, i)->port, simulator->now);
		simulator_poll(simulator, station_at(simulator, i));
	}
	while (simulator->unjudged.count > 0)
		judge_traffic(simulator, (uint32_t)simulator->unjudged.slot[0].key, true);
}

/* There is no `dcbctl peer` to ask afterwards, so the neighbours are given in full. */
json_t *simulator_report(const struct simulator *simulator)
{
	json_t *ports = json_array();

	for (size_t i = 0; i < simulator->stations.count; i++) {
		const struct port_view port = port_view(station_at(simulator, i)->port);
		json_t *json = report_port(&port, simulator->now);

		json_object_update_new(json, report_peers(&port, simulator->now));
		traffic_add_finding(json, &station_at(simulator, i)->traffic, &port);
		if (simulator->dscp >= 0)
			report_add_dscp(json, &port, (uint8_t)simulator->dscp);
		json_array_append_new(ports, json);
	}
	return ports;
}

void simulator_clear(struct simulator *simulator)
{
	for (size_t i = 0; i < simulator->stations.count; i++) {
		port_free(station_at(simulator, i)->port);
		free(station_at(simulator, i));
	}
	u64map_clear(&simulator->stations);
	for (size_t i = 0; i < simulator->unjudged.count; i++)
		free(simulator->unjudged.slot[i].value);
	u64map_clear(&simulator->unjudged);
}
