#include "dcbxd/engine/roster.h"

#include <errno.h>
#include <stdlib.h>

#include "dcbxd/common/selection.h"
#include "dcbxd/engine/links.h"
#include "kernel/whereabouts.h"
#include "report/json.h"
#include "util/alloc.h"
#include "util/hash.h"

/* A burst of changes, as at a driver's reload, makes one write. */
#define SAVE_DELAY 20
#define PART_SIZE 65536
#define SOUGHT_PER_MESSAGE 1024
#define SEEK_INTERVAL_MIN SECONDS(1)
/* A pod has just set its NIC up, and the link may take this long to follow. */
#define CARRIER_PATIENCE SECONDS(30)

static bool worth_saving(const struct roster_entry *entry)
{
	return entry->needed || entry->presence == PORT_LENT || faults_any(&entry->known.faults);
}

/* free() the text. */
static char *file_text(const struct roster *roster)
{
	json_t *ports = json_array();
	json_t *json;
	char *text;

	for (size_t i = 0; i < roster->count; i++) {
		if (worth_saving(roster->entry[i]))
			json_array_append_new(ports, known_port_to_json(&roster->entry[i]->known));
	}
	json = roster_to_json(ports, roster->machine);
	text = json_dumps(json, JSON_COMPACT);
	json_decref(json);
	return text;
}

void roster_save(struct engine *engine)
{
	char *text = file_text(&engine->roster);
	struct cursor rest = cursor_over(bytes_of_string(text));
	uint64_t sum = fingerprint(bytes_of_string(text));

	while (sum != engine->roster.saved && rest.left > 0) {
		struct bytes part = take_bytes(&rest, smaller(rest.left, PART_SIZE));

		outbox_send(&engine->outbox, (struct message){ .type = MESSAGE_ROSTER,
							       .error = rest.left ? EAGAIN : 0,
							       .data = part });
	}
	engine->roster.saved = sum;
	free(text);
}

static void on_save_timer(evutil_socket_t fd, short what, void *engine)
{
	roster_save(engine);
}

static void note_change(struct engine *engine)
{
	struct timeval delay = timeval_of(SAVE_DELAY);

	intent_note_links(&engine->intent);
	if (!evtimer_pending(engine->roster.save_timer, NULL))
		evtimer_add(engine->roster.save_timer, &delay);
}

static struct roster_entry *add_entry(struct roster *roster, struct roster_entry entry)
{
	entry.namespace = NAMESPACE_UNKNOWN;
	roster->entry = resize(roster->entry, roster->count + 1, sizeof(struct roster_entry *));
	return roster->entry[roster->count++] = copy_block(&entry, sizeof(entry));
}

static void remove_entry(struct engine *engine, struct roster_entry *entry)
{
	struct roster *roster = &engine->roster;
	size_t at = roster->count - 1;

	while (roster->entry[at] != entry)
		at--;
	roster->entry[at] = roster->entry[--roster->count];
	if (entry->link)
		entry->link->enrolled = NULL;
	json_decref(entry->known.roce);
	free(entry);
	note_change(engine);
}

static void set_presence(struct engine *engine, struct roster_entry *entry, enum presence presence)
{
	if (entry->presence != presence)
		note_change(engine);
	entry->presence = presence;
	entry->known.lent = presence == PORT_LENT;
}

void roster_init(struct engine *engine, struct bytes file, struct machine machine)
{
	struct roster *roster = &engine->roster;
	struct known_ports ports = { 0 };
	const char *problem = file.len ? roster_parse(file, machine, &ports) : NULL;
	char *text;

	roster->machine = machine;
	roster->save_timer = evtimer_new(engine->base, on_save_timer, engine);
	if (problem)
		outbox_send(&engine->outbox, (struct message){ .type = MESSAGE_ROSTER_ASIDE,
							       .data = bytes_of_string(problem) });
	for (size_t i = 0; i < ports.count; i++)
		add_entry(roster, (struct roster_entry){
					  ports.port[i], ports.port[i].lent ? PORT_LENT : PORT_GONE,
					  .needed = true, .served = true, .sought = true });
	free(ports.port);
	text = file_text(roster);
	roster->saved = fingerprint(bytes_of_string(text));
	free(text);
}

void roster_finish(struct engine *engine)
{
	struct roster *roster = &engine->roster;

	roster_save(engine);
	for (size_t i = 0; i < roster->count; i++) {
		json_decref(roster->entry[i]->known.roce);
		free(roster->entry[i]);
	}
	free(roster->entry);
	event_free(roster->save_timer);
	history_clear(&roster->history);
}

struct port_query roster_query(const struct engine *engine, const struct roster_entry *entry)
{
	return selection_query(engine->options, &entry->known.link,
			       *entry->known.bond ? entry->known.bond : NULL);
}

bool roster_policy(const struct engine *engine, const struct roster_entry *entry,
		   struct port_policy *policy)
{
	struct port_query query = roster_query(engine, entry);

	return selection_resolve(engine->options, &engine->config, &query, policy);
}

struct purpose {
	bool is_port, needed, for_roce;
};

/* Functions and virtual interfaces come and go, unless a veth stands in for a NIC, as in a lab. */
static struct purpose purpose_of(const struct engine *engine, struct port_query query)
{
	struct port_policy policy;
	struct purpose purpose = { selection_resolve(engine->options, &engine->config, &query,
						     &policy) };

	if (!purpose.is_port)
		return purpose;
	purpose.for_roce = policy_manages_roce(&policy);
	purpose.needed = query.link->kind == LINK_PHYSICAL ||
			 (query.link->kind == LINK_VETH &&
			  (purpose.for_roce || *policy.role || policy.expect.given));
	policy_clear(&policy);
	return purpose;
}

static void set_needed(struct engine *engine, struct roster_entry *entry, bool needed)
{
	if (entry->needed != needed)
		note_change(engine);
	entry->needed = needed;
}

/* A slip in the policy must not send a bad cable back into service, so a fault stays listed. */
static void release(struct engine *engine, struct roster_entry *entry)
{
	if (faults_any(&entry->known.faults))
		set_needed(engine, entry, false);
	else
		remove_entry(engine, entry);
}

static const struct port *port_of(const struct link *link)
{
	return link && link->managed && link->managed->running ? link->managed->port : NULL;
}

/* Returns whether that is news. */
static bool note_carrier(struct roster_entry *entry, bool carrier)
{
	if (carrier == !entry->known.dark_at)
		return false;
	entry->known.dark_at = carrier ? 0 : clock_wall() + CARRIER_PATIENCE;
	return true;
}

bool roster_is_dark(const struct roster_entry *entry)
{
	return entry->known.dark_at && clock_wall() >= entry->known.dark_at;
}

/*
 * Notes a port's errors while its link is still up, since it is set down before it is lent. Errors
 * of addresses and routes are left out, as the borrower has its own.
 */
static void keep_errors(struct roster_entry *entry, const struct port *port)
{
	const struct port_view view = port_view(port);
	struct finding finding;

	if (view.self.link->disabled)
		return;
	entry->known.errors = (struct finding_set){ 0 };
	entry->known.dark_at = view.self.link->up ? 0 : clock_wall();
	for (size_t at = 0; view.self.link->up && findings_next(&view, clock_now(), &at, &finding);)
		finding_set_put(&entry->known.errors, finding.id,
				finding.breaks && finding.link <= CHAIN_MARKS);
}

/* A node's leaf group must not change while a pod has the NIC. */
static void keep_leaf(json_t *roce, const struct port_view *view)
{
	json_t *json = report_peers(view, clock_now());
	const json_t *heard = json_array_get(member(json, "neighbors"), 0);

	put(roce, "chassis_id",
	    json_incref(member(heard ? heard : member(json, "last_neighbor"), "chassis_id")));
	json_decref(json);
}

void roster_keep_state(const struct link *link)
{
	struct roster_entry *entry = link->enrolled;
	struct port_view view;

	if (!entry || entry->presence != PORT_HERE || !port_of(link))
		return;
	view = port_view(port_of(link));
	keep_errors(entry, port_of(link));
	json_decref(entry->known.roce);
	entry->known.roce = report_roce(&view);
	json_object_del(entry->known.roce, "reason");
	keep_leaf(entry->known.roce, &view);
	if (policy_wants_lossless(view.self.policy) && !flag_of(entry->known.roce, "lossless") &&
	    !flag_of(entry->known.roce, "pfc_unverified"))
		finding_set_put(&entry->known.errors, FINDING_ROCE_LOSSY, true);
}

/* Ports that share an address are told apart by name. */
static struct roster_entry *find_absent(const struct roster *roster, const struct link_info *info)
{
	struct roster_entry *found = NULL;

	for (size_t i = 0; i < roster->count; i++) {
		struct roster_entry *entry = roster->entry[i];

		if (!entry->link && mac_compare(entry->known.link.mac, info->mac) == 0 &&
		    entry->known.link.kind == info->kind &&
		    (!found || strcmp(entry->known.link.name, info->name) == 0))
			found = entry;
	}
	return found;
}

static void unbind(struct engine *engine, struct link *link, enum presence presence)
{
	struct roster_entry *entry = link->enrolled;

	link->enrolled = NULL;
	entry->link = NULL;
	entry->left_at = ++engine->roster.comings_and_goings;
	set_presence(engine, entry, presence);
}

void roster_note_link(struct engine *engine, struct link *link)
{
	struct roster_entry *entry = link->enrolled;

	if (entry && mac_compare(entry->known.link.mac, link->info.mac) == 0) {
		if (link->info.disabled)
			roster_keep_state(link);
		else
			known_port_forget_state(&entry->known);
		return;
	}
	if (entry)
		unbind(engine, link, PORT_GONE);
	entry = link->enrolled = find_absent(&engine->roster, &link->info);
	if (!entry)
		return;
	entry->link = link;
	entry->sought = false;
	known_port_forget_state(&entry->known);
	set_presence(engine, entry, PORT_HERE);
}

/* Returns whether the name or the bond is new. */
static bool take_identity(struct engine *engine, struct roster_entry *entry)
{
	struct port_query query = link_query(engine, &entry->link->info);
	const char *bond = query.bond ? query.bond : "";
	bool changed = strcmp(entry->known.link.name, query.link->name) != 0 ||
		       strcmp(entry->known.bond, bond) != 0;

	entry->known.link = *query.link;
	set_string(entry->known.bond, sizeof(entry->known.bond), bond);
	entry->served |= !query.link->disabled;
	if (changed)
		note_change(engine);
	return changed;
}

/* udev renames a NIC at boot, so the roster takes a new name only once the NIC is set up. */
void roster_review_link(struct engine *engine, struct link *link)
{
	struct roster_entry *entry = link->enrolled;
	struct purpose was;
	struct purpose is;

	if (!entry && !link->managed)
		return;
	if (!entry)
		entry = link->enrolled = add_entry(
			&engine->roster,
			(struct roster_entry){ .link = link,
					       .came_at = ++engine->roster.comings_and_goings });
	was = entry->served ? purpose_of(engine, roster_query(engine, entry))
			    : (struct purpose){ 0 };
	is = purpose_of(engine, link_query(engine, &link->info));
	if (was.needed && (!is.is_port || (was.for_roce && !is.for_roce))) {
		set_presence(engine, entry, PORT_STRAYED);
	} else if (!is.is_port) {
		set_presence(engine, entry, PORT_HERE);
		release(engine, entry);
	} else {
		set_needed(engine, entry, is.needed);
		set_presence(engine, entry, PORT_HERE);
		if ((!was.is_port || !link->info.disabled) && take_identity(engine, entry))
			roster_review_absent(engine);
	}
}

/* A new card replaces the missing one whose name it has. A renamed old card does not. */
static bool is_replaced(const struct roster *roster, const struct roster_entry *entry)
{
	for (size_t i = 0; i < roster->count; i++) {
		const struct roster_entry *other = roster->entry[i];

		if (other->came_at > entry->left_at && other != entry &&
		    strcmp(other->known.link.name, entry->known.link.name) == 0)
			return true;
	}
	return false;
}

static void review_absent(struct engine *engine, struct roster_entry *entry)
{
	struct purpose purpose = purpose_of(engine, roster_query(engine, entry));

	set_needed(engine, entry, purpose.needed);
	if (!purpose.is_port)
		release(engine, entry);
	else if (entry->presence == PORT_GONE && !entry->sought &&
		 (!purpose.needed || is_replaced(&engine->roster, entry)))
		remove_entry(engine, entry);
}

void roster_review_absent(struct engine *engine)
{
	for (size_t i = engine->roster.count; i-- > 0;) {
		if (!engine->roster.entry[i]->link)
			review_absent(engine, engine->roster.entry[i]);
	}
}

static void tell(struct engine *engine, const struct roster_entry *entry, struct port_event event)
{
	if (port_of(entry->link))
		history_event(entry->link->managed, &event);
	else
		history_add(engine, &engine->roster.history, entry->known.link.name, &event);
}

static void tell_absence(struct engine *engine, const struct roster_entry *entry)
{
	bool lent = entry->presence == PORT_LENT;

	tell(engine, entry,
	     (struct port_event){
		     EVENT_LINK, !lent && entry->needed ? LEVEL_ERROR : LEVEL_INFO, CAUSE_LINK,
		     .message = lent ? "the interface has moved to another network namespace"
				     : "the interface is gone" });
}

void roster_note_departure(struct engine *engine, struct link *link, bool moved)
{
	struct roster_entry *entry = link->enrolled;

	if (!entry)
		return;
	if (entry->presence == PORT_HERE && !moved)
		take_identity(engine, entry);
	unbind(engine, link, moved ? PORT_LENT : PORT_GONE);
	tell_absence(engine, entry);
	review_absent(engine, entry);
}

static struct faults shifted(struct faults faults, int64_t by)
{
	for (enum fault fault = 0; fault < FAULT_COUNT; fault++)
		faults.fault[fault].at += by;
	return faults;
}

static int64_t wall_clock_ahead(void)
{
	return (int64_t)clock_wall() - (int64_t)clock_now();
}

void roster_note_faults(struct engine *engine, const struct link *link)
{
	if (!link->enrolled)
		return;
	link->enrolled->known.faults =
		shifted(*port_view(link->managed->port).faults, wall_clock_ahead());
	note_change(engine);
}

struct faults roster_faults(const struct link *link)
{
	return link->enrolled ? shifted(link->enrolled->known.faults, -wall_clock_ahead())
			      : (struct faults){ 0 };
}

static bool seek(struct engine *engine, bool only_lent)
{
	const struct roster *roster = &engine->roster;
	struct sought_port *ports = NULL;
	size_t count = 0;

	for (size_t i = 0; i < roster->count && count < SOUGHT_PER_MESSAGE; i++) {
		const struct roster_entry *entry = roster->entry[i];
		const struct link_info *link = &entry->known.link;
		bool lent = entry->presence == PORT_LENT;

		if (entry->link || (only_lent && !lent))
			continue;
		ports = grow(ports, count, sizeof(*ports));
		ports[count] =
			(struct sought_port){ link->mac, link_has_nic(link),
					      lent ? IS_ELSEWHERE : IS_NOWHERE, entry->namespace };
		memcpy(ports[count++].bus, link->bus, sizeof(link->bus));
	}
	if (count > 0)
		outbox_send(&engine->outbox,
			    (struct message){
				    .type = MESSAGE_SEEK,
				    .data = { (const uint8_t *)ports, count * sizeof(*ports) } });
	free(ports);
	return count > 0;
}

void roster_seek_absent(struct engine *engine)
{
	seek(engine, false);
}

bool roster_seek_lent(struct engine *engine)
{
	struct roster *roster = &engine->roster;

	if (clock_now() < roster->sought_at + SEEK_INTERVAL_MIN || !seek(engine, true))
		return false;
	roster->sought_at = clock_now();
	return true;
}

static void take_whereabouts(struct engine *engine, struct roster_entry *entry,
			     const struct sought_port *port)
{
	enum presence before = entry->presence;

	entry->sought = false;
	entry->namespace = port->namespace;
	if (port->whereabouts >= IS_ELSEWHERE_WITH_CARRIER &&
	    note_carrier(entry, port->whereabouts == IS_ELSEWHERE_WITH_CARRIER))
		note_change(engine);
	set_presence(engine, entry, port->whereabouts == IS_NOWHERE ? PORT_GONE : PORT_LENT);
	if (entry->presence != before)
		tell_absence(engine, entry);
	review_absent(engine, entry);
}

void roster_take_whereabouts(struct engine *engine, struct bytes ports)
{
	for (struct cursor c = cursor_over(ports); c.left >= sizeof(struct sought_port);) {
		struct sought_port port;

		take_into(&c, &port, sizeof(port));
		for (size_t i = engine->roster.count; i-- > 0;) {
			struct roster_entry *entry = engine->roster.entry[i];

			if (!entry->link && mac_compare(entry->known.link.mac, port.mac) == 0)
				take_whereabouts(engine, entry, &port);
		}
	}
}

void roster_tend(struct engine *engine)
{
	roster_seek_lent(engine);
	if (!engine->roster.saved)
		roster_save(engine);
}

struct finding_set roster_standing(const struct roster_entry *entry)
{
	struct finding_set standing = { 0 };

	if (entry->presence == PORT_LENT)
		standing = entry->known.errors;
	for (enum fault fault = 0; fault < FAULT_COUNT; fault++)
		finding_set_put(&standing, fault_finding(fault),
				entry->known.faults.fault[fault].count > 0);
	finding_set_put(&standing, FINDING_PORT_MISSING,
			entry->presence == PORT_GONE || entry->presence == PORT_STRAYED);
	return standing;
}

static void mark_raised(struct finding_set *set, const struct port *port, bool member)
{
	const struct port_view view = port_view(port);
	struct finding finding;

	for (size_t at = 0; findings_next(&view, clock_now(), &at, &finding);)
		finding_set_put(set, finding.id, member);
}

struct finding_set roster_clear(struct engine *engine, struct roster_entry *entry)
{
	struct finding_set cleared = roster_standing(entry);
	struct link *link = entry->link;

	entry->known.faults = (struct faults){ 0 };
	entry->known.errors = (struct finding_set){ 0 };
	if (port_of(link)) {
		mark_raised(&cleared, port_of(link), true);
		port_clear_faults(link->managed->port);
		mark_raised(&cleared, port_of(link), false);
		engine_port_touch(link->managed);
	}
	if (!finding_set_empty(&cleared))
		tell(engine, entry,
		     (struct port_event){ EVENT_CLEARED, LEVEL_INFO, CAUSE_CLEAR,
					  .message = text_of("the operator has cleared %s",
							     describe_finding_set(cleared).s)
							     .s });
	if (finding_set_has(&cleared, FINDING_PORT_MISSING))
		remove_entry(engine, entry);
	if (link)
		roster_review_link(engine, link);
	return cleared;
}
