/* NodeNetworkConfigurationPolicy documents, or NMState's own. Later ones win, as when applied. */
#include "tools/import/nmstate.h"

#define POLICY_KIND "NodeNetworkConfigurationPolicy"

static bool says(struct node node, const char *text)
{
	return strcmp(node_text(node), text) == 0;
}

static void read_ethtool(struct interface *interface, struct node node)
{
	static const char *const directions[] = { "rx", "tx" };
	struct mapping ethtool = mapping_open(node);
	struct mapping pause = mapping_open(mapping_take(&ethtool, "pause"));
	struct row row = row_of(0, UNSET);

	for (size_t i = 0; i < COUNT_OF(directions); i++) {
		bool on;

		if (node_switch(mapping_take(&pause, directions[i]), &on))
			row.at[i] = on;
	}
	if (row.at[0] != UNSET || row.at[1] != UNSET)
		interface_wish(interface, pause.node.line, WISH_PAUSE, row);
	mapping_close(&pause, text_of("%s's ethtool.pause.", interface->name.s).s);
	mapping_close(&ethtool, text_of("%s's ethtool.", interface->name.s).s);
}

/* The one place where real NMState can run mlnx_qos. The script's $1 is the interface. */
static void read_dispatch(const struct interface *interface, struct node node, const char *name)
{
	struct mapping dispatch = mapping_open(node);
	struct node script = mapping_take(&dispatch, "post-activation");

	if (*node_text(script))
		read_script(node.draft, node_text(script), node_text_line(script), name);
	mapping_close(&dispatch, text_of("%s's dispatch.", interface->name.s).s);
}

static struct draft_port *give(const struct interface *interface, struct node name)
{
	struct draft_port *port;

	/*
	 * In a section's title these characters would match other ports. read_documents() has
	 * replaced non-ASCII octets with '?'.
	 */
	if (strpbrk(node_text(name), " ,*?["))
		draft_fail(name.draft, name.line,
			   "an interface's name must be one word of plain ASCII, not '%s'",
			   draft_quote(node_text(name), SIZE_MAX).s);
	port = draft_port(name.draft, name.line, node_text(name), NULL);
	for (enum wish wish = 0; wish < WISH_COUNT; wish++) {
		if (interface->line[wish])
			draft_wish(name.draft, port, interface->line[wish], wish,
				   interface->value[wish]);
	}
	return port;
}

/* Members are named too, so that they are set up at boot before the bond is made. */
static void give_to_members(const struct interface *interface, struct node node,
			    const struct draft_port *owner)
{
	struct mapping bond = mapping_open(node);
	struct node members = mapping_take(&bond, "port");

	members = members.raw ? members : mapping_take(&bond, "ports");
	for (size_t i = 0; i < list_length(members); i++) {
		struct draft_port *member = give(interface, list_item(members, i));

		if (member && member != owner)
			member->bond = owner;
	}
	if (node.raw)
		draft_note(node.draft, node.line,
			   "not carried over: making the bond %s; its members get its settings",
			   interface->name.s);
	mapping_close(&bond, NULL);
}

static void read_settings(struct interface *interface, struct mapping *entry, struct node name,
			  bool is_bond)
{
	struct node mtu = mapping_take(entry, "mtu");
	struct draft_port *port;
	uint32_t octets;

	if (node_number(mtu, 68, UINT16_MAX, &octets))
		interface_wish(interface, mtu.line, WISH_MTU, row_of(0, octets));
	read_ethtool(interface, mapping_take(entry, "ethtool"));
	read_qaz(interface, mapping_take(entry, "ieee-8021Qaz"));
	port = give(interface, name);
	if (port)
		port->is_bond |= is_bond;
	give_to_members(interface, mapping_take(entry, "link-aggregation"), port);
	read_dispatch(interface, mapping_take(entry, "dispatch"), node_text(name));
}

static void read_interface(struct node node, bool bonds)
{
	struct mapping entry = mapping_open(node);
	struct node name = mapping_take(&entry, "name");
	struct node type = mapping_take(&entry, "type");
	struct node state = mapping_take(&entry, "state");
	struct interface interface = { node.draft, draft_quote(node_text(name), SIZE_MAX) };
	bool is_bond = says(type, "bond") || json_object_get(entry.left, "link-aggregation");
	bool is_port = is_bond || !type.raw || says(type, "ethernet");
	bool is_wanted = !says(state, "absent") && !says(state, "ignore");

	if (node.raw && !name.raw)
		draft_fail(node.draft, node.line, "an interface needs a 'name'");
	if (is_bond != bonds || !name.raw) {
		mapping_close(&entry, NULL);
		return;
	}
	if (!is_port)
		draft_note(node.draft, node.line,
			   "not carried over: the %s %s; DCB is set on ports",
			   draft_quote(node_text(type), SIZE_MAX).s, interface.name.s);
	else if (state.raw && !says(state, "up"))
		draft_note(node.draft, state.line, "not carried over: %s%s, which is '%s'",
			   interface.name.s, is_wanted ? "'s state" : "",
			   draft_quote(node_text(state), SIZE_MAX).s);
	if (is_port && is_wanted)
		read_settings(&interface, &entry, name, is_bond);
	mapping_close(&entry, is_port && is_wanted ? text_of("%s's ", interface.name.s).s : NULL);
}

/* Bonds are read first, so that a member's own keys win. */
static void read_state(struct mapping *state)
{
	struct node interfaces = mapping_take(state, "interfaces");

	for (int bonds = 1; bonds >= 0; bonds--) {
		for (size_t i = 0; i < list_length(interfaces); i++)
			read_interface(list_item(interfaces, i), bonds);
	}
}

/* Documents only add up if each selector narrows or widens those before it. */
static void narrow_pool(struct node node)
{
	struct mapping selector = mapping_open(node);
	json_t *keys = json_copy(selector.left);
	json_t *pool = node.draft->pool;
	size_t most = larger(json_object_size(pool), json_object_size(keys));
	const char *key;
	json_t *place;

	json_object_foreach(keys, key, place) {
		const char *value = node_text(mapping_take(&selector, key));

		json_object_set_nocheck(pool, text_of("%s=%s", key, value).s, place);
	}
	if (json_object_size(pool) > most)
		draft_fail(node.draft, node.line,
			   "this nodeSelector picks other nodes than an earlier one. Import each "
			   "pool's documents separately");
	mapping_close(&selector, NULL);
	json_decref(keys);
}

static void read_spec(struct node node)
{
	struct mapping spec = mapping_open(node);
	struct node selector = mapping_take(&spec, "nodeSelector");
	struct mapping state = mapping_open(mapping_take(&spec, "desiredState"));
	size_t changes = node.draft->changes;

	if (selector.raw)
		draft_note(node.draft, selector.line,
			   "not carried over: nodeSelector; the policy is for the nodes that match "
			   "every selector in the file");
	read_state(&state);
	if (selector.raw && node.draft->changes != changes)
		narrow_pool(selector);
	mapping_close(&state, "desiredState.");
	mapping_close(&spec, "spec.");
}

/* How-tos put what NMState cannot do into a DaemonSet or a MachineConfig beside it. */
static void read_if_script(struct node scalar)
{
	if (!strstr(node_text(scalar), "mlnx_qos "))
		return;
	draft_note(scalar.draft, scalar.line,
		   "this text calls mlnx_qos, so it is read as a script");
	read_script(scalar.draft, node_text(scalar), node_text_line(scalar), NULL);
}

static void read_object(struct node node)
{
	static const char *const not_for_set_up[] = { "metadata", "preStop", NULL };
	struct mapping object = mapping_open(node);
	struct node kind = mapping_take(&object, "kind");

	mapping_take(&object, "apiVersion");
	mapping_take(&object, "metadata");
	mapping_take(&object, "status");
	if (kind.raw && !says(kind, POLICY_KIND)) {
		draft_note(node.draft, kind.line, "not carried over: the %s itself",
			   draft_quote(node_text(kind), SIZE_MAX).s);
		for_each_scalar(node, not_for_set_up, read_if_script);
		mapping_close(&object, NULL);
		return;
	}
	read_spec(mapping_take(&object, "spec"));
	read_state(&object);
	mapping_close(&object, "");
}

/* `kubectl get -o yaml` wraps its objects in a List. */
static void read_document(struct node root)
{
	struct mapping document = mapping_open(root);
	struct node items = mapping_take(&document, "items");

	for (size_t i = 0; i < list_length(items); i++)
		read_object(list_item(items, i));
	if (!items.raw)
		read_object(root);
	mapping_close(&document, NULL);
}

void read_nmstate(struct draft *draft, char *text)
{
	draft->pool = json_object();
	read_documents(draft, text, read_document);
}
