/* What each control request does. */
#include <stdlib.h>

#include "dcbxd/engine/control.h"
#include "dcbxd/engine/engine.h"
#include "dcbxd/engine/request.h"
#include "record/notes.h"
#include "report/metrics.h"
#include "util/alloc.h"
#include "util/suggest.h"

struct call {
	struct engine *engine;
	struct client *client;
	const struct request *request;
	struct engine_port **ports; /* those that the request names, or all; in order of name */
	size_t port_count;
};

static void list_ports(const struct call *call, json_t *(*report)(const struct port_view *, msec_t),
		       bool with_functions)
{
	msec_t now = engine_now();

	client_begin_list(call->client, "ports");
	for (size_t i = 0; i < call->port_count; i++) {
		const struct port_view port = port_view(call->ports[i]->port);
		json_t *json = report(&port, now);

		if (with_functions && port.self.nic->function_count > 0)
			report_add_functions(json, &port,
					     link_functions(call->engine, port.self.link));
		client_add(call->client, json);
	}
	client_end_list(call->client);
}

static void show(const struct call *call)
{
	list_ports(call, flag_of(call->request->json, "brief") ? report_port_brief : report_port,
		   true);
}

static void peer(const struct call *call)
{
	list_ports(call, report_peers, false);
}

static void check(const struct call *call)
{
	const json_t *dscp = member(call->request->json, "dscp");
	json_int_t number = json_integer_value(dscp);

	if (dscp && (!json_is_integer(dscp) || number < 0 || number >= DSCP_COUNT)) {
		client_fail(call->client, "bad-request", "\"dscp\" is a number from 0 to 63");
		return;
	}
	/* Compare ports now; otherwise `wait` could succeed before a mismatch is found. */
	host_news_compare(call->engine);
	client_begin_list(call->client, "ports");
	for (size_t i = 0; i < call->port_count; i++) {
		const struct port_view port = port_view(call->ports[i]->port);
		json_t *json = report_check(&port, engine_now());

		if (dscp)
			report_add_dscp(json, &port, (uint8_t)number);
		client_add(call->client, json);
	}
	client_end_list(call->client);
}

static void counters(const struct call *call)
{
	list_ports(call, report_port_counters, false);
}

/* Each port's events are in order already, so the oldest of all is always at one of their heads. */
static void history(const struct call *call)
{
	const struct past_event **heads = allocate(call->port_count * sizeof(struct past_event *));

	for (size_t i = 0; i < call->port_count; i++)
		heads[i] = call->ports[i]->history.oldest;
	client_begin_list(call->client, "events");
	while (call->port_count > 0) {
		size_t first = 0;

		for (size_t i = 1; i < call->port_count; i++) {
			if (heads[i] && (!heads[first] || heads[i]->serial < heads[first]->serial))
				first = i;
		}
		if (!heads[first])
			break;
		client_add(call->client,
			   past_event_json(heads[first], engine_port_name(call->ports[first])));
		heads[first] = heads[first]->newer;
	}
	client_end_list(call->client);
	free(heads);
}

static void monitor(const struct call *call)
{
	size_t count = json_array_size(call->request->ports) ? call->port_count : 0;
	uint32_t *indices = allocate(count * sizeof(*indices));

	for (size_t i = 0; i < count; i++)
		indices[i] = call->ports[i]->index;
	client_monitor(call->client, indices, count);
	free(indices);
}

char *engine_metrics(const struct engine *engine)
{
	struct metrics *metrics = metrics_new();

	for (size_t i = 0; i < engine->links.count; i++) {
		struct port_view view;
		json_t *port;

		if (!engine_port_at(engine, i))
			continue;
		view = port_view(engine_port_at(engine, i)->port);
		port = report_port(&view, engine_now());
		metrics_add(metrics, port);
		json_decref(port);
	}
	return metrics_finish(metrics, engine->reload_failed);
}

static void metrics(const struct call *call)
{
	char *text = engine_metrics(call->engine);

	client_reply(call->client, json_pack("{ss}", "text", text));
	free(text);
}

static void reload(const struct call *call)
{
	reload_request(call->engine,
		       flag_of(call->request->json, "dry_run") ? READ_FOR_DRY_RUN : READ_FOR_RELOAD,
		       call->client);
}

static void apply(const struct call *call)
{
	if (json_array_size(call->request->ports) == 0) {
		client_fail(call->client, "bad-request",
			    "name the ports, since their links may bounce");
		return;
	}
	client_begin_list(call->client, "ports");
	for (size_t i = 0; i < call->port_count; i++) {
		struct port *port = call->ports[i]->port;
		struct port_view view;

		recording_note(call->ports[i], note_new("apply"));
		port_apply(port, engine_now());
		view = port_view(port);
		client_add(call->client,
			   json_pack("{so so}", "name", report_string(port_link(port)->name),
				     "writes", report_pending_writes(&view)));
		engine_port_poll(call->ports[i]);
	}
	client_end_list(call->client);
}

static void capture(const struct call *call)
{
	if (call->port_count == 1)
		recording_export(call->ports[0], call->client);
	else
		client_fail(call->client, "bad-request",
			    "a recording is of one port, and this names %zu", call->port_count);
}

static const struct command {
	const char *name;
	bool changes;
	void (*run)(const struct call *call);
} commands[] = {
	{ "show", false, show },       { "peer", false, peer },
	{ "check", false, check },     { "counters", false, counters },
	{ "history", false, history }, { "monitor", false, monitor },
	{ "metrics", false, metrics }, { "capture", false, capture },
	{ "reload", true, reload },    { "apply", true, apply },
};

/* By its own name, as it is or as we print it, or by its bond's. */
static bool is_called(const struct engine *engine, const struct link_info *link, const char *name)
{
	const char *bond = link_query(engine, link).bond;

	return strcmp(link->name, name) == 0 || (bond && strcmp(bond, name) == 0) ||
	       (strchr(name, '\\') && strcmp(text_escaped(link->name).s, name) == 0);
}

static bool mark_named(const struct call *call, const char *name, bool *marks)
{
	const struct engine *engine = call->engine;
	struct suggestion likely = { .typed = name };
	bool found = false;

	for (size_t i = 0; i < engine->links.count; i++) {
		const struct engine_port *managed = engine_port_at(engine, i);

		if (managed && is_called(engine, port_link(managed->port), name))
			found = marks[i] = true;
	}
	for (size_t i = 0; !found && i < engine->links.count; i++) {
		if (engine_port_at(engine, i))
			suggest(&likely, engine_port_name(engine_port_at(engine, i)));
	}
	if (!found)
		client_fail(call->client, "no-such-port", "dcbxd manages no port '%s'%s",
			    text_escaped(name).s,
			    likely.best
				    ? text_of("; did you mean '%s'?", text_escaped(likely.best).s).s
				    : "");
	return found;
}

static int by_name(const void *a, const void *b)
{
	return strverscmp(engine_port_name(*(struct engine_port *const *)a),
			  engine_port_name(*(struct engine_port *const *)b));
}

static bool select_ports(struct call *call)
{
	const json_t *names = call->request->ports;
	size_t links = call->engine->links.count;
	bool *marks = allocate(links * sizeof(*marks));
	bool ok = true;

	for (size_t n = 0; ok && n < json_array_size(names); n++)
		ok = mark_named(call, json_string_value(json_array_get(names, n)), marks);
	call->ports = allocate(links * sizeof(struct engine_port *));
	for (size_t i = 0; i < links; i++) {
		if (engine_port_at(call->engine, i) && (marks[i] || json_array_size(names) == 0))
			call->ports[call->port_count++] = engine_port_at(call->engine, i);
	}
	qsort(call->ports, call->port_count, sizeof(struct engine_port *), by_name);
	free(marks);
	return ok;
}

static void dispatch(struct call *call)
{
	const char *name = call->request->command;

	for (const struct command *c = commands; c < commands + COUNT_OF(commands); c++) {
		if (strcmp(c->name, name) != 0)
			continue;
		if (c->changes && !client_may_change(call->client))
			client_fail(call->client, "denied",
				    "permission denied: only root and the policy's control-group "
				    "may %s",
				    name);
		else if (select_ports(call))
			c->run(call);
		free(call->ports);
		return;
	}
	client_fail(call->client, "unknown-command", "this dcbxd has no command '%s'",
		    text_escaped(name).s);
}

void command_run(struct engine *engine, struct client *client, struct bytes line)
{
	struct request request;

	if (request_parse(line, &request))
		dispatch(&(struct call){ .engine = engine, .client = client, .request = &request });
	else
		client_fail(client, request.code, "%s", request.problem.s);
	request_clear(&request);
}
