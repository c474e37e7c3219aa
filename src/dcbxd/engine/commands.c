#include "dcbxd/engine/commands.h"

#include <stdlib.h>

#include "config/print.h"
#include "dcbxd/engine/choice.h"
#include "dcbxd/engine/dry_run.h"
#include "dcbxd/engine/hands.h"
#include "dcbxd/engine/poll.h"
#include "dcbxd/engine/recording.h"
#include "dcbxd/engine/request.h"
#include "record/history_file.h"
#include "record/notes.h"
#include "report/metrics.h"
#include "report/reader.h"
#include "util/alloc.h"

struct call {
	struct engine *engine;
	struct client *client;
	const struct request *request;
	struct choice chosen;
};

static json_t *host_fields(const struct call *call)
{
	engine_read_host(call->engine);
	return json_pack("{s{so ss ss} sI sI sO}", "host", "name",
			 report_string(call->engine->host_info.name), "version", PACKAGE_VERSION,
			 "policy_hash", config_hash(&call->engine->config).s, "uptime_s",
			 (json_int_t)(clock_now() / 1000), "time_ms", (json_int_t)clock_wall(),
			 "findings", call->chosen.findings);
}

static json_t *with_ready(json_t *fields, const struct call *call, size_t ready_ports)
{
	put(fields, "ready",
	    json_boolean(host_is_ready(call->chosen.count, ready_ports, call->chosen.findings)));
	return fields;
}

static void list_ports(const struct call *call, json_t *(*report)(const struct port_view *, msec_t),
		       bool with_functions)
{
	msec_t now = clock_now();
	size_t ready = 0;

	client_begin_list(call->client, "ports");
	for (size_t i = 0; i < call->chosen.count; i++) {
		const struct port_view port = port_view(call->chosen.ports[i]->port);
		json_t *json = report(&port, now);

		if (report == report_port)
			put(json, "bond",
			    report_string(link_query(call->engine, port.self.link).bond));
		if (with_functions && port.self.nic->function_count > 0)
			report_add_functions(json, &port,
					     link_functions(call->engine, port.self.link));
		ready += flag_of(json, "ready");
		client_add(call->client, json);
	}
	client_end_list(call->client, report == report_port
					      ? with_ready(host_fields(call), call, ready)
					      : host_fields(call));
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
	size_t ready = 0;

	if (dscp && (!json_is_integer(dscp) || number < 0 || number >= DSCP_COUNT)) {
		client_fail(call->client, "bad-request", "\"dscp\" is a number from 0 to 63");
		return;
	}
	client_begin_list(call->client, "ports");
	for (size_t i = 0; i < call->chosen.count; i++) {
		const struct port_view port = port_view(call->chosen.ports[i]->port);
		json_t *json = report_check(&port, clock_now());

		if (dscp)
			report_add_dscp(json, &port, (uint8_t)number);
		ready += flag_of(json, "ready") &&
			 count_findings(member(json, "findings"), LEVEL_ERROR) == 0;
		client_add(call->client, json);
	}
	client_end_list(call->client, with_ready(host_fields(call), call, ready));
}

static json_t *report_counted(const struct port_view *port, msec_t now)
{
	json_t *json = report_port_counters(port, now);

	if (port->counters)
		put(json, "counted_ms",
		    json_integer((json_int_t)clock_wall() - (json_int_t)now +
				 (json_int_t)port->counters->counted_at));
	return json;
}

static void counters(const struct call *call)
{
	list_ports(call, report_counted, false);
}

static bool carries(const struct link_info *port, const struct link_info *job)
{
	return port->index == job->index || link_shares_wire(port, job) || link_is_vf_of(job, port);
}

/* A write through any function of a wire would reach the job. */
static void use(const struct call *call)
{
	for (size_t i = 0; i < call->engine->links.count; i++) {
		struct engine_port *managed = engine_port_at(call->engine, i);
		bool used = false;

		for (size_t n = 0; managed && !used && n < call->chosen.count; n++)
			used = carries(port_link(managed->port),
				       port_link(call->chosen.ports[n]->port));
		if (!used)
			continue;
		port_claim(managed->port, client_pid(call->client),
			   flag_of(call->request->json, "ended"), clock_now());
		recording_use(managed, false);
		engine_port_touch(managed);
	}
	client_reply(call->client, json_pack("{sI}", "used", (json_int_t)call->chosen.count));
}

/* The engine never waits for a disk, so the client reads the kept file itself. */
static json_t *history_fields(const struct call *call)
{
	json_t *names = json_array();

	for (size_t i = 0; i < call->chosen.count; i++)
		json_array_append_new(names,
				      report_string(engine_port_name(call->chosen.ports[i])));
	return json_pack(
		"{so so?}", "names", names, "file",
		json_string(
			options_kept_path(call->engine->options, HISTORY_NAME, HISTORY_ENDING).s));
}

/*
 * Each list of events is in order already, so the oldest of all is always at one of their heads.
 * The last list is the roster's, whose events begin with their port's name.
 */
static void history(const struct call *call)
{
	size_t last = call->chosen.count;
	const struct past_event **heads = allocate((last + 1) * sizeof(struct past_event *));

	for (size_t i = 0; i < last; i++)
		heads[i] = call->chosen.ports[i]->history.oldest;
	heads[last] = call->engine->roster.history.oldest;
	client_begin_list(call->client, "events");
	for (;;) {
		size_t first = 0;

		for (size_t i = 1; i <= last; i++) {
			if (heads[i] && (!heads[first] || heads[i]->serial < heads[first]->serial))
				first = i;
		}
		if (!heads[first])
			break;
		if (first < last)
			client_add(call->client,
				   past_event_json(heads[first],
						   engine_port_name(call->chosen.ports[first])));
		else if (choice_takes(call->request->ports, heads[last]->texts, NULL, ""))
			client_add(call->client, past_event_json(heads[last], NULL));
		heads[first] = heads[first]->newer;
	}
	client_end_list(call->client, history_fields(call));
	free(heads);
}

static void monitor(const struct call *call)
{
	size_t count = json_array_size(call->request->ports) ? call->chosen.count : 0;
	uint32_t *indices = allocate(count * sizeof(*indices));

	for (size_t i = 0; i < count; i++)
		indices[i] = call->chosen.ports[i]->index;
	client_monitor(call->client, indices, count);
	free(indices);
}

char *engine_metrics(void *context)
{
	struct engine *engine = context;
	json_t *findings = intent_findings(engine);
	struct metrics *metrics = metrics_new();
	char *text;

	for (size_t i = 0; i < engine->links.count; i++) {
		struct port_view view;
		json_t *port;

		if (!engine_port_at(engine, i))
			continue;
		view = port_view(engine_port_at(engine, i)->port);
		port = report_port(&view, clock_now());
		metrics_add(metrics, port);
		json_decref(port);
	}
	text = metrics_finish(metrics, findings, config_hash(&engine->config).s,
			      engine->reload_failed);
	json_decref(findings);
	return text;
}

static void metrics(const struct call *call)
{
	char *text = engine_metrics(call->engine);

	client_reply(call->client, json_pack("{ss}", "text", text));
	free(text);
}

static void reload(const struct call *call)
{
	if (flag_of(call->request->json, "dry_run"))
		reload_request_dry_run(call->engine, NULL, call->client);
	else
		reload_request(call->engine, READ_FOR_RELOAD, call->client);
}

static void preview(const struct call *call)
{
	if (json_is_string(member(call->request->json, "policy")))
		reload_request_dry_run(call->engine, call->request->json, call->client);
	else
		client_fail(call->client, "bad-request", "\"policy\" must be the text of a policy");
}

static json_t *report_policy(const struct port_view *port)
{
	char *text;
	size_t len;
	FILE *out = open_text(&text, &len);
	json_t *json;

	policy_print(out, policy_title(port->self.link->name).s, NULL, port->self.policy);
	fclose(out);
	json = json_pack("{so ss*}", "name", report_string(port->self.link->name), "section", text);
	free(text);
	return json;
}

static void list_policies(const struct call *call)
{
	const struct daemon_settings *settings = &call->engine->config.settings;

	client_begin_list(call->client, "ports");
	for (size_t i = 0; i < call->chosen.count; i++) {
		const struct port_view port = port_view(call->chosen.ports[i]->port);

		client_add(call->client, report_policy(&port));
	}
	client_end_list(call->client,
			json_pack("{s{so so so}}", "settings", "user",
				  report_string(settings->user), "control-group",
				  report_string(settings->control_group), "metrics-listen",
				  report_string(settings->metrics_listen)));
}

static void list_writes(const struct call *call, bool release)
{
	client_begin_list(call->client, "ports");
	for (size_t i = 0; i < call->chosen.count; i++) {
		struct engine_port *managed = call->chosen.ports[i];
		struct port_view view = port_view(managed->port);
		bool chosen = json_array_size(call->request->ports) > 0 ||
			      view.upkeep.decision->differences;

		if (release && chosen) {
			recording_note(managed, note_new("apply"));
			port_apply(managed->port, clock_now());
			view = port_view(managed->port);
		}
		client_add(call->client,
			   json_pack("{so so so}", "name", report_string(view.self.link->name),
				     "use", report_use(&view, clock_now()), "writes",
				     report_pending_writes(&view)));
		engine_port_touch(managed);
	}
	client_end_list(call->client, NULL);
}

static void pending(const struct call *call)
{
	list_writes(call, false);
}

static void apply(const struct call *call)
{
	if (json_array_size(call->request->ports) == 0 && !flag_of(call->request->json, "all"))
		client_fail(call->client, "bad-request",
			    "name the ports, since their links may bounce");
	else
		list_writes(call, !flag_of(call->request->json, "dry_run"));
}

static void pause_writing(const struct call *call)
{
	hands_set(&call->chosen,
		  flag_of(call->request->json, "selftest") ? HANDS_TESTING : HANDS_OFF,
		  call->client, NULL);
}

static void resume(const struct call *call)
{
	hands_set(&call->chosen, HANDS_ON, call->client, NULL);
}

static void rollback(const struct call *call)
{
	hands_set(&call->chosen, HANDS_ROLLING_BACK, call->client,
		  json_array_size(call->request->ports) ? NULL : hands_left_behind(call->engine));
}

static bool is_chosen(const struct call *call, const struct roster_entry *entry)
{
	struct port_policy policy;
	bool chosen;

	for (size_t i = 0; entry->link && i < call->chosen.count; i++) {
		if (call->chosen.ports[i] == entry->link->managed)
			return true;
	}
	if (!roster_policy(call->engine, entry, &policy))
		return false;
	chosen = choice_takes(call->request->ports, entry->known.link.name, entry->known.bond,
			      policy.role);
	policy_clear(&policy);
	return chosen;
}

static void clear(const struct call *call)
{
	const struct roster *roster = &call->engine->roster;
	json_t *list;

	if (json_array_size(call->request->ports) == 0 && !flag_of(call->request->json, "all")) {
		client_fail(call->client, "bad-request",
			    "name the ports whose faults are repaired");
		return;
	}
	list = json_array();
	for (size_t i = roster->count; (i = smaller(i, roster->count)) > 0;) {
		struct roster_entry *entry = roster->entry[--i];
		const struct link_info link =
			entry->presence == PORT_HERE ? entry->link->info : entry->known.link;
		struct finding_set cleared = { 0 };

		if (is_chosen(call, entry))
			cleared = roster_clear(call->engine, entry);
		if (!finding_set_empty(&cleared))
			json_array_insert_new(list, 0,
					      json_pack("{so so}", "port", report_string(link.name),
							"findings", report_finding_set(&cleared)));
	}
	roster_save(call->engine);
	client_reply(call->client, json_pack("{so}", "cleared", list));
}

static void capture(const struct call *call)
{
	if (call->chosen.count == 1)
		recording_export(call->chosen.ports[0], call->client);
	else
		client_fail(call->client, "bad-request",
			    "a recording is of one port, and this names %zu", call->chosen.count);
}

/* What is looked up afresh before a command answers. */
enum { TELLS_USE = 1, TELLS_HOST = 2, TELLS_COUNTERS = 4, TELLS_NIC = 8 };

static const struct command {
	const char *name;
	bool changes;
	void (*run)(const struct call *call);
	unsigned tells;
} commands[] = {
	{ "show", false, show, TELLS_USE | TELLS_HOST },
	{ "peer", false, peer },
	{ "check", false, check, TELLS_HOST | TELLS_NIC },
	{ "counters", false, counters, TELLS_COUNTERS },
	{ "use", false, use },
	{ "history", false, history },
	{ "monitor", false, monitor },
	{ "metrics", false, metrics, TELLS_USE | TELLS_HOST },
	{ "capture", false, capture },
	{ "reload", true, reload },
	{ "apply", true, apply, TELLS_USE },
	{ "pending", false, pending, TELLS_USE },
	{ "preview", true, preview },
	{ "policy", false, list_policies },
	{ "clear", true, clear },
	{ "pause", true, pause_writing, TELLS_USE },
	{ "resume", true, resume, TELLS_USE },
	{ "rollback", true, rollback, TELLS_USE },
};

/* A request that has waited for the answer must not ask again. */
static bool refresh_host(struct engine *engine)
{
	if (engine->surveys.answering)
		return false;
	reload_compare(engine);
	return surveys_refresh_lent(engine);
}

bool metrics_must_wait(void *engine)
{
	surveys_refresh(engine, NULL, 0);
	return refresh_host(engine);
}

static void run(const struct command *command, const struct call *call)
{
	bool waits;

	poll_ports(call->engine);
	/* Compare ports now; otherwise `wait` could succeed before a mismatch is found. */
	if (command->tells & TELLS_HOST)
		poll_compare(call->engine);
	waits = command->tells & TELLS_USE && !flag_of(call->request->json, "brief") &&
		surveys_refresh(call->engine, call->chosen.ports, call->chosen.count);

	waits |= command->tells & TELLS_HOST && refresh_host(call->engine);
	waits |= command->tells & TELLS_COUNTERS &&
		 surveys_refresh_counters(call->engine, call->chosen.ports, call->chosen.count);
	if (command->tells & TELLS_NIC || flag_of(call->request->json, "fresh"))
		waits |= surveys_refresh_nics(call->engine, call->chosen.ports, call->chosen.count);
	if (!waits || !client_postpone(call->client))
		command->run(call);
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
		else if (choice_make(&call->chosen, call->engine, call->request->ports,
				     call->client))
			run(c, call);
		choice_clear(&call->chosen);
		return;
	}
	client_fail(call->client, "unknown-command", "this dcbxd has no command '%s'",
		    text_escaped(name).s);
}

void command_run(void *engine, struct client *client, struct bytes line)
{
	struct request request;

	if (request_parse(line, &request))
		dispatch(&(struct call){ .engine = engine, .client = client, .request = &request });
	else
		client_fail(client, request.code, "%s", request.problem.s);
	request_clear(&request);
}
