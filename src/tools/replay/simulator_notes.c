/* Replaying the daemon's own recording: its notes give the port, and what no frame shows. */
#include "core/host/bond.h"
#include "record/nic_json.h"
#include "record/notes.h"
#include "tools/replay/simulator.h"

/* Keeps the arithmetic on times far from overflow, whatever a file says. */
#define REPEATS_MAX SECONDS(UINT32_MAX)

static void start(struct simulator *simulator, const json_t *note)
{
	struct recorded_port recorded = { 0 };
	bool usable = simulator->stations.count == 0 && note_read_start(note, &recorded) &&
		      (!simulator->playing || mac_compare(simulator->self, recorded.link.mac) == 0);

	if (usable) {
		simulator->playing = simulator->recording = true;
		simulator->self = recorded.link.mac;
		simulator_add_station(simulator, simulator->self, &recorded);
	}
	recorded_port_clear(&recorded);
}

static void link_changed(struct simulator *simulator, struct port *port, const json_t *note)
{
	struct link_info link = *port_link(port);

	note_read_link(note, &link);
	if (flag_of(note, "own"))
		port_expect_bounce(port, simulator->now);
	port_set_link(port, &link, simulator->now);
}

static void bond_changed(struct simulator *simulator, struct port *port, const json_t *note)
{
	port_set_bond(port, note_read_bond(note, simulator->now), simulator->now);
}

static void sibling_changed(struct simulator *simulator, struct port *port, const json_t *note)
{
	port_set_sibling(port, note_read_sibling(note));
}

static void parent_changed(struct simulator *simulator, struct port *port, const json_t *note)
{
	struct parent_port parent = note_read_parent(note);

	if (link_has_parent(port_link(port)))
		port_set_parent(port, &parent, simulator->now);
}

static void use_changed(struct simulator *simulator, struct port *port, const json_t *note)
{
	struct use use = note_read_use(note, simulator->now);

	port_recall_use(port, &use, simulator->now);
	use_clear(&use);
}

static void routes_lost(struct simulator *simulator, struct port *port, const json_t *note)
{
	port_set_lost_routes(port, string_of(note, "command"));
}

static void faults_changed(struct simulator *simulator, struct port *port, const json_t *note)
{
	struct faults faults;

	if (faults_from_json(member(note, "faults"), -(int64_t)simulator->now, &faults))
		port_recall_faults(port, &faults);
}

/* The daemon's writes of these items were still queued, whereas a replay makes them at once. */
static void keep_own_writes(struct nic_state *nic, const struct nic_state *own, item_set items)
{
	for_each_feature(f) {
		if (items & ITEM_BIT(item_of_feature(f)))
			values_take(&nic->values, &own->values, f);
	}
	for_each_item(item) {
		struct nic_write setting = setting_of(&own->settings, item);

		if (items & own->settings.has & ITEM_BIT(item))
			setting_store(&nic->settings, &setting);
	}
}

static void nic_changed(struct simulator *simulator, struct port *port, const json_t *note)
{
	struct nic_state nic = { 0 };

	if (link_has_nic(port_link(port)) && note_read_nic(note, &nic)) {
		keep_own_writes(&nic, port_view(port).self.nic,
				items_from_json(member(note, "unwritten")));
		port_set_nic(port, &nic, flag_of(note, "announced"), simulator->now);
	}
	nic_clear(&nic);
}

static void hands_changed(struct simulator *simulator, struct port *port, const json_t *note)
{
	enum hands hands = hands_named(string_of(note, "state"));

	port_set_hands(port, hands == HANDS_ROLLED_BACK ? HANDS_OFF : hands, simulator->now);
}

static void applied(struct simulator *simulator, struct port *port, const json_t *note)
{
	port_apply(port, simulator->now);
}

static void reloaded(struct simulator *simulator, struct port *port, const json_t *note)
{
	struct port_policy policy = *port_policy(port);

	if (member(note, "observe"))
		policy.observe = simulator->policy_observes || flag_of(note, "observe");
	if (flag_of(note, "changed"))
		simulator_remark(
			simulator, port, CAUSE_RELOAD,
			"the daemon's policy changed here; the replay keeps one throughout");
	bond_share_mtu(&policy, note_read_bond_mtu(note));
	port_set_policy(port, &policy, simulator->now);
}

static void write_failed(struct simulator *simulator, struct port *port, const json_t *note)
{
	simulator_remark(
		simulator, port, CAUSE_READBACK,
		text_of("on the real NIC: %s", text_escaped(string_of(note, "message")).s).s);
}

static void repeats(struct simulator *simulator, struct port *port, const json_t *note)
{
	simulator->repeats_for = earlier((msec_t)number_of(note, "for_ms"), REPEATS_MAX);
}

void simulator_take_note(struct simulator *simulator, const json_t *note)
{
	static const struct {
		const char *kind;
		void (*take)(struct simulator *simulator, struct port *port, const json_t *note);
	} kinds[] = {
		{ "link", link_changed },	{ "nic", nic_changed },
		{ "apply", applied },		{ "writing", hands_changed },
		{ "reload", reloaded },		{ "failure", write_failed },
		{ "repeats", repeats },		{ "bond", bond_changed },
		{ "sibling", sibling_changed }, { "parent", parent_changed },
		{ "use", use_changed },		{ "lost-routes", routes_lost },
		{ "faults", faults_changed },
	};
	const char *kind = string_of(note, "note");
	struct sim_port *station =
		simulator->recording ? simulator_find_station(simulator, simulator->self) : NULL;

	if (!simulator->recording && strcmp(kind, "start") == 0)
		start(simulator, note);
	for (size_t i = 0; station && i < COUNT_OF(kinds); i++) {
		if (strcmp(kinds[i].kind, kind) != 0)
			continue;
		kinds[i].take(simulator, station->port, note);
		simulator_poll(simulator, station);
	}
}
