/* Replaying the daemon's own recording: its notes set the stage, and move what no frame does. */
#include "core/dcbx/describe.h"
#include "record/notes.h"
#include "replay/simulator.h"

/* Keeps the arithmetic on times far from overflow, whatever a file says. */
#define REPEATS_MAX SECONDS(UINT32_MAX)

static void start(struct stage *stage, const json_t *note)
{
	struct recorded_port recorded = { 0 };
	bool usable = stage->stations.count == 0 && note_read_start(note, &recorded) &&
		      (!stage->playing || mac_compare(stage->self, recorded.link.mac) == 0);

	if (usable) {
		stage->playing = stage->recording = true;
		stage->self = recorded.link.mac;
		stage_add_station(stage, stage->self, &recorded);
	}
	recorded_port_clear(&recorded);
}

static void link_changed(struct stage *stage, struct port *port, const json_t *note)
{
	struct link_info link = port->link;

	note_read_link(note, &link);
	if (flag_of(note, "own"))
		port_expect_bounce(port, stage->now);
	port_set_link(port, &link, stage->now);
}

static void bond_changed(struct stage *stage, struct port *port, const json_t *note)
{
	port_set_bond(port, note_read_bond(note, stage->now), stage->now);
}

static void nic_changed(struct stage *stage, struct port *port, const json_t *note)
{
	struct nic_state nic = { 0 };

	if (port->link.can_dcb && note_read_nic(note, &nic))
		port_set_nic(port, &nic, flag_of(note, "announced"), stage->now);
	nic_clear(&nic);
}

static void applied(struct stage *stage, struct port *port, const json_t *note)
{
	port_apply(port, stage->now);
}

static void remark(struct stage *stage, const struct port *port, enum cause cause,
		   const char *message)
{
	struct port_event event = { EVENT_CHANGE, LEVEL_WARNING, cause, .message = message };

	timeline_add(stage->timeline, stage->now, stage->frame, port->link.name, &event);
}

static void reloaded(struct stage *stage, struct port *port, const json_t *note)
{
	struct port_policy policy = port->policy;

	if (member(note, "observe"))
		policy.observe = stage->policy_observes || flag_of(note, "observe");
	if (flag_of(note, "changed"))
		remark(stage, port, CAUSE_RELOAD,
		       "the daemon's policy changed here; the replay keeps one throughout");
	port_set_policy(port, &policy, stage->now);
}

static void write_failed(struct stage *stage, struct port *port, const json_t *note)
{
	remark(stage, port, CAUSE_READBACK,
	       text_of("on the real NIC: %s", text_escaped(string_of(note, "message")).s).s);
}

static void repeats(struct stage *stage, struct port *port, const json_t *note)
{
	stage->repeats_for = earlier((msec_t)number_of(note, "for_ms"), REPEATS_MAX);
}

void stage_take_note(struct stage *stage, const json_t *note)
{
	static const struct {
		const char *kind;
		void (*take)(struct stage *stage, struct port *port, const json_t *note);
	} kinds[] = {
		{ "link", link_changed }, { "nic", nic_changed },      { "apply", applied },
		{ "reload", reloaded },	  { "failure", write_failed }, { "repeats", repeats },
		{ "bond", bond_changed },
	};
	const char *kind = string_of(note, "note");
	struct station *station =
		stage->recording ? index_find(&stage->stations, mac_number(stage->self)) : NULL;

	if (!stage->recording && strcmp(kind, "start") == 0)
		start(stage, note);
	for (size_t i = 0; station && i < COUNT_OF(kinds); i++) {
		if (strcmp(kinds[i].kind, kind) != 0)
			continue;
		kinds[i].take(stage, &station->port, note);
		stage_poll(stage, station);
	}
}
