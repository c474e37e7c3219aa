#include "record/notes.h"

#include "core/model/describe.h"
#include "record/nic_json.h"
#include "record/state_file.h"
#include "util/alloc.h"

static const char *const kind_names[LINK_KIND_COUNT] = {
	[LINK_PHYSICAL] = "physical", [LINK_FUNCTION] = "function", [LINK_VETH] = "veth",
	[LINK_BOND] = "bond",	      [LINK_VIRTUAL] = "virtual",
};

json_t *note_new(const char *kind)
{
	return json_pack("{si ss}", "dcbxd", RECORDING_VERSION, "note", kind);
}

static json_t *with_link(json_t *note, const struct link_info *link)
{
	put(note, "up", json_boolean(link->up));
	if (link->disabled)
		put(note, "disabled", json_true());
	put(note, "downs", json_integer(link->carrier_downs));
	put(note, "mtu", json_integer(link->mtu));
	return note;
}

static json_t *with_nic(json_t *note, const struct nic_state *nic)
{
	put(note, "nic", nic_to_json(nic));
	return note;
}

json_t *note_start(const struct port_view *port, const struct saved_state *saved,
		   struct recorded_place place)
{
	const struct link_info *link = port->self.link;
	json_t *note = with_link(note_new("start"), link);

	put(note, "port", report_string(link->name));
	put(note, "index", json_integer(link->index));
	put(note, "mac", json_string(describe_mac(link->mac).s));
	put(note, "driver", report_string(link->driver));
	put(note, "kind", json_string(kind_names[link->kind]));
	if (link->bus[0])
		put(note, "bus", report_string(link->bus));
	if (link->number)
		put(note, "number", json_integer(link->number));
	if (place.bond)
		put(note, "bond", report_string(place.bond));
	if (place.bond_mtu)
		put(note, "bond_mtu", json_integer(place.bond_mtu));
	if (place.named)
		put(note, "named", json_true());
	if (port->self.policy->observe)
		put(note, "observe", json_true());
	if (saved)
		put(note, "memory", state_to_json(saved));
	if (link_lacks_dcb(link))
		put(note, "dcb", json_false());
	if (link->has_roce)
		put(note, "roce", json_true());
	if (link_has_nic(link))
		put(note, "surveys", json_true());
	if (link_has_parent(link))
		put(note, "vf", json_true());
	return link_has_nic(link) ? with_nic(note, port->self.nic) : note;
}

json_t *note_reload(bool changed, bool observe, uint32_t bond_mtu)
{
	json_t *note = note_new("reload");

	put(note, "changed", json_boolean(changed));
	put(note, "observe", json_boolean(observe));
	if (bond_mtu)
		put(note, "bond_mtu", json_integer(bond_mtu));
	return note;
}

json_t *note_link(const struct link_info *link, bool own)
{
	json_t *note = with_link(note_new("link"), link);

	put(note, "own", json_boolean(own));
	return note;
}

/* -1 stands for as long as another member is being written to. */
json_t *note_bond(struct bond_view bond, msec_t now)
{
	json_t *note = note_new("bond");
	msec_t busy_for = bond.busy_until > now ? bond.busy_until - now : 0;

	put(note, "busy_ms", json_integer(bond.busy_until == NEVER ? -1 : (json_int_t)busy_for));
	put(note, "mtu_differs", json_boolean(bond.mtu_differs));
	put(note, "dscp_bits", json_integer((json_int_t)bond.places.dscps));
	put(note, "priority_bits", json_integer(bond.places.priorities));
	return note;
}

struct bond_view note_read_bond(const json_t *note, msec_t now)
{
	long long busy_for = number_of(note, "busy_ms");

	return (struct bond_view){ busy_for < 0 ? NEVER
						: now + earlier((msec_t)busy_for, BOUNCE_TIME_MAX),
				   { (uint64_t)number_of(note, "dscp_bits"),
				     (uint8_t)number_of(note, "priority_bits") },
				   flag_of(note, "mtu_differs") };
}

json_t *note_sibling(const struct sibling *sibling)
{
	json_t *note = note_new("sibling");

	put(note, "port", report_string(sibling->name[0] ? sibling->name : NULL));
	put(note, "pfc", report_priorities(sibling->pfc));
	put(note, "priority", json_integer(sibling->priority));
	put(note, "dscp", json_integer(sibling->dscp));
	put(note, "same_jobs", json_boolean(sibling->same_jobs));
	put(note, "share", json_integer(sibling->share));
	put(note, "best_speed", json_integer(sibling->best_speed));
	put(note, "best_mtu", json_integer(sibling->best_mtu));
	if (sibling->way.outcome)
		put(note, "way", lookup_to_json(&sibling->way));
	return note;
}

struct sibling note_read_sibling(const json_t *note)
{
	struct sibling sibling = { .priority = (uint8_t)number_of(note, "priority"),
				   .dscp = (uint8_t)number_of(note, "dscp"),
				   .same_jobs = flag_of(note, "same_jobs"),
				   .share = (uint8_t)number_of(note, "share"),
				   .best_speed = (uint32_t)number_of(note, "best_speed"),
				   .best_mtu = (uint32_t)number_of(note, "best_mtu"),
				   .way = lookup_from_json(member(note, "way")) };

	set_string(sibling.name, sizeof(sibling.name), string_of(note, "port"));
	read_priorities(member(note, "pfc"), &sibling.pfc);
	return sibling;
}

json_t *note_parent(const struct parent_port *parent)
{
	json_t *note = note_new("parent");

	put(note, "port", report_string(parent->name[0] ? parent->name : NULL));
	put(note, "shows_pfc", json_boolean(parent->shows_pfc));
	put(note, "lossless_dscps", json_integer((json_int_t)parent->lossless_dscps));
	put(note, "priority", json_integer(parent->priority));
	put(note, "dscp", json_integer(parent->dscp));
	put(note, "cnp_priority", json_integer(parent->cnp_priority));
	return note;
}

struct parent_port note_read_parent(const json_t *note)
{
	struct parent_port parent = {
		.lossless_dscps = (uint64_t)number_of(note, "lossless_dscps"),
		.told = true,
		.shows_pfc = flag_of(note, "shows_pfc"),
		.priority = (uint8_t)number_of(note, "priority") % PRIORITY_COUNT,
		.dscp = (uint8_t)number_of(note, "dscp") % DSCP_COUNT,
		.cnp_priority = (uint8_t)number_of(note, "cnp_priority") % PRIORITY_COUNT,
	};

	set_string(parent.name, sizeof(parent.name), string_of(note, "port"));
	return parent;
}

static json_t *time_left(msec_t until, msec_t now)
{
	return json_integer(until > now ? (json_int_t)(until - now) : 0);
}

json_t *note_use(const struct use *use, msec_t now)
{
	json_t *note = note_new("use");

	if (use_has_sign(use))
		put(note, "signs", report_users(use));
	else if (use->idle_at > now)
		put(note, "idle_in_ms", time_left(use->idle_at, now));
	if (use->unsure_until > now)
		put(note, "unsure_ms", time_left(use->unsure_until, now));
	if (use->last_member)
		put(note, "last_member", json_true());
	return note;
}

static struct users *read_users(const json_t *signs)
{
	struct users users = { (uint32_t)number_of(signs, "user_count") };

	for (size_t i = 0; i < USERS_LISTED; i++) {
		const json_t *json = json_array_get(member(signs, "users"), i);

		users.user[i].pid = (uint32_t)number_of(json, "pid");
		set_string(users.user[i].name, sizeof(users.user[i].name), string_of(json, "name"));
		for (uint8_t kind = 0; kind < (uint8_t)USER_KIND_COUNT; kind++) {
			if (strcmp(user_kind_name(kind), string_of(json, "kind")) == 0)
				users.user[i].kind = kind;
		}
	}
	return users.count ? copy_block(&users, sizeof(users)) : NULL;
}

/* A sign lasts until the next note, since surveys that find the same are not recorded. */
struct use note_read_use(const json_t *note, msec_t now)
{
	const json_t *signs = member(note, "signs");

	return (struct use){
		.users = read_users(signs),
		.traffic = flag_of(signs, "traffic"),
		.last_member = flag_of(note, "last_member"),
		.surveyed_at = later(now, 1),
		.idle_at =
			signs ? NEVER
			      : now + earlier((msec_t)number_of(note, "idle_in_ms"), 2 * IDLE_TIME),
		.unsure_until = now + earlier((msec_t)number_of(note, "unsure_ms"), IDLE_TIME),
	};
}

json_t *note_faults(const struct faults *faults, msec_t now)
{
	json_t *note = note_new("faults");

	put(note, "faults", faults_to_json(faults, -(int64_t)now));
	return note;
}

json_t *note_lost_routes(const char *line)
{
	json_t *note = note_new("lost-routes");

	put(note, "command", json_string(line));
	return note;
}

uint32_t note_read_bond_mtu(const json_t *note)
{
	return (uint32_t)smaller((uint64_t)number_of(note, "bond_mtu"), UINT16_MAX);
}

json_t *note_nic(const struct port_view *port, const struct nic_state *nic, bool announced)
{
	json_t *note = with_nic(note_new("nic"), nic);
	struct goal before = goal_of_reading(port->self.nic, (struct roce){ 0 });
	struct goal after = goal_of_reading(nic, (struct roce){ 0 });
	item_set due = port->upkeep.decision->differences & ~goal_disagreement(&before, &after);

	put(note, "announced", json_boolean(announced));
	put(note, "unwritten", items_to_json(due));
	return note;
}

json_t *note_parse(struct bytes payload)
{
	json_t *note =
		json_loadb((const char *)payload.data, payload.len, JSON_DISABLE_EOF_CHECK, NULL);

	if (number_of(note, "dcbxd") == RECORDING_VERSION)
		return note;
	json_decref(note);
	return NULL;
}

void note_read_link(const json_t *note, struct link_info *link)
{
	link->up = flag_of(note, "up");
	link->disabled = flag_of(note, "disabled");
	link->carrier_downs = (uint32_t)number_of(note, "downs");
	link->mtu = (uint32_t)number_of(note, "mtu");
}

bool note_read_nic(const json_t *note, struct nic_state *nic)
{
	return nic_from_json(member(note, "nic"), nic);
}

bool note_read_start(const json_t *note, struct recorded_port *port)
{
	struct link_info *link = &port->link;

	note_read_link(note, link);
	set_string(link->name, sizeof(link->name), string_of(note, "port"));
	set_string(link->driver, sizeof(link->driver), string_of(note, "driver"));
	set_string(link->bus, sizeof(link->bus), string_of(note, "bus"));
	set_string(port->bond, sizeof(port->bond), string_of(note, "bond"));
	for (uint8_t kind = 0; kind < (uint8_t)LINK_KIND_COUNT; kind++) {
		if (strcmp(kind_names[kind], string_of(note, "kind")) == 0)
			link->kind = kind;
	}
	link->index = (uint32_t)number_of(note, "index");
	link->can_dcb = member(note, "nic") && !json_is_false(member(note, "dcb"));
	link->has_roce = flag_of(note, "roce");
	link->physfn = flag_of(note, "vf");
	link->leader = link->physfn && link->kind == LINK_PHYSICAL;
	link->number = (uint8_t)number_of(note, "number");
	link->bonded = port->bond[0];
	port->bond_mtu = note_read_bond_mtu(note);
	port->surveys = flag_of(note, "surveys");
	port->named = flag_of(note, "named");
	port->observe = flag_of(note, "observe");
	port->remembered = member(note, "memory");
	return parse_mac(string_of(note, "mac"), &link->mac) &&
	       (!member(note, "nic") || note_read_nic(note, &port->nic)) &&
	       (!port->remembered || !state_from_json(member(note, "memory"), &port->saved));
}

void recorded_port_clear(struct recorded_port *port)
{
	nic_clear(&port->nic);
	saved_state_clear(&port->saved);
}
