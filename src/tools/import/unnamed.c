/*
 * Ports that a script does not name: those that it finds when it runs, and those of its RDMA
 * devices. Each word for one gets wishes of its own. They are only given to real ports if it makes
 * no difference which word stands for which.
 */
#include <fnmatch.h>

#include "tools/import/shell.h"

/* One word may stand for different ports under different conditions. */
struct draft_port *tool_unnamed(const struct invocation *call, const char *word,
				enum port_kind kind)
{
	const struct draft *draft = call->draft;
	const char *title = kind == PORT_GIVEN ? draft->request->port : "an RDMA device";
	const char *part = strchr(word, UNKNOWN_BEGIN) ? strchr(word, UNKNOWN_BEGIN) : word;
	struct text key = text_of("%u:", kind);
	struct draft_port *port;

	for (size_t i = 0; i < draft->condition_count && !is_known(word); i++) {
		if (draft->conditions[i].id && draft->conditions[i].reached < TRUTH_LIKELY)
			text_add(&key, "%zu:", draft->conditions[i].id);
	}
	text_add(&key, "%s", draft_plain(word, SIZE_MAX).s);
	port = draft_port(call->draft, call->line, title, key.s);
	if (!port)
		return NULL;
	port->kind = kind;
	port->subject = draft_plain(part, is_known(word) ? 0 : strcspn(part, "\2\3"));
	return port;
}

struct draft_port *tool_port(const struct invocation *call, const char *word)
{
	struct draft *draft = call->draft;

	if (is_known(word) && strpbrk(word, " ,["))
		draft_fail(draft, call->line, "'%s' is not one interface",
			   draft_quote(word, SIZE_MAX).s);
	if (is_known(word))
		return draft_port(draft, call->line, word, NULL);
	if (draft->request->port)
		return tool_unnamed(call, word, PORT_GIVEN);
	draft_fail(draft, call->line,
		   "the port %s is only known when the script runs. Name the ports that it sets up "
		   "with --port, %sor use " EXPORT_CONF,
		   draft_quote(word, SIZE_MAX).s, draft->tracing ? "" : "import " A_TRACE ", ");
	return NULL;
}

struct draft_port *tool_mlx5_port(const struct invocation *call, const char *word)
{
	struct draft_port *port = tool_port(call, word);

	if (port)
		port->is_mlx5 = true;
	return port;
}

static bool are_alike(const struct draft_port *a, const struct draft_port *b)
{
	return memcmp(a->value, b->value, sizeof(a->value)) == 0 &&
	       app_set_equal(&a->apps, &b->apps);
}

/* Returns the first unnamed port of that kind. Fails unless all are alike. */
static struct draft_port *first_unnamed(struct draft *draft, enum port_kind kind, size_t *count)
{
	struct draft_port *first = NULL;

	for (size_t i = 0; i < draft->port_count; i++) {
		struct draft_port *port = draft->ports[i];

		if (port->kind != kind)
			continue;
		first = first ? first : port;
		*count += 1;
		if (!are_alike(first, port))
			draft_refuse(
				draft, port->named_at,
				text_of("this line and line %d make different settings, and the "
					"script does not name the port of either",
					first->named_at)
					.s);
	}
	return first;
}

/* The order of the settings for a port's two names would be lost. */
static void refuse_overlap(struct draft *draft, const char *title)
{
	for (struct text name; take_item(&title, &name);) {
		for (size_t i = 0; i < draft->port_count; i++) {
			if (!draft->ports[i]->kind && !fnmatch(name.s, draft->ports[i]->title, 0))
				draft_refuse(draft, draft->ports[i]->named_at,
					     "this line names a port that --port names too");
		}
	}
}

/* Whether the script has as many devices as ports, or finds the devices as it finds the ports. */
static bool pairs_up(const struct draft *draft, const struct draft_port *device, size_t devices,
		     const struct draft_port *given)
{
	const char *title = given ? given->title : "";
	size_t ports = 0;
	size_t named = 0;

	for (struct text name; take_item(&title, &name);)
		ports += is_known(name.s) && !strchr(name.s, '[') ? 1 : DRAFT_PORTS_MAX;
	for (size_t i = 0; i < draft->port_count; i++)
		named += !draft->ports[i]->key && draft_has_dcb(draft->ports[i]);
	return devices == ports + named || (device->subject.len && ports && !named);
}

static void give(struct draft *draft, const struct draft_port *device, struct draft_port *port)
{
	for (enum wish wish = WISH_CNP_DSCP; port && wish <= WISH_FORCED_CLASS; wish++) {
		if (device->line[wish] && device->set_at[wish] > port->set_at[wish])
			draft_wish(draft, port, device->line[wish], wish, device->value[wish]);
	}
}

/* Returns whether there is any device of that kind. */
static bool place_devices(struct draft *draft, enum port_kind kind, const struct draft_port *given)
{
	const char *option = draft->request->port;
	size_t devices = 0;
	const struct draft_port *device = first_unnamed(draft, kind, &devices);

	if (device && option && !given) {
		for (struct text name; take_item(&option, &name);)
			give(draft, device, draft_port(draft, device->named_at, name.s, NULL));
	} else if (device && pairs_up(draft, device, devices, given)) {
		for (size_t i = 0; i < draft->port_count; i++)
			give(draft, device,
			     draft_has_dcb(draft->ports[i]) ? draft->ports[i] : NULL);
	} else if (device) {
		draft_fail(
			draft, device->named_at,
			"the script does not say which port this RDMA device is on. Name the ports "
			"with --port, one for each device, or use " EXPORT_CONF);
	}
	return device;
}

void draft_place_unnamed(struct draft *draft)
{
	const struct draft_port *given = first_unnamed(draft, PORT_GIVEN, &(size_t){ 0 });
	bool used = given;

	draft->script_at = draft->set_by;
	if (given)
		refuse_overlap(draft, given->title);
	used |= place_devices(draft, PORT_OF_DEVICE, given);
	used |= place_devices(draft, PORT_AT_ADDRESS, given);
	if (draft->request->port && !used)
		draft_note(draft, 1, "--port is not used, as the file names its ports itself");
}
