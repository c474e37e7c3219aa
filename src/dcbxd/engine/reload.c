#include "dcbxd/engine/reload.h"

#include <errno.h>
#include <malloc.h>
#include <stdio.h>

#include "config/source.h"
#include "dcbxd/common/selection.h"
#include "dcbxd/engine/dry_run.h"
#include "dcbxd/engine/ports.h"
#include "report/reader.h"

/* What clients wait for while new ports are attached. No reading of the policy has this token. */
#define PORTS_ATTACHED (UINT64_MAX - 1)

static void set_stale(struct engine *engine, enum staleness stale, const char *detail)
{
	struct reload *reload = &engine->reload;

	if (stale && stale != reload->stale)
		log_line(engine->log, LEVEL_WARNING, "policy-stale: %s",
			 finding_policy_stale(stale, detail).evidence.s);
	else if (!stale && reload->stale)
		log_line(engine->log, LEVEL_INFO, "policy-stale: cleared");
	reload->stale = stale;
	reload->stale_detail = text_of("%s", detail);
}

/* For the files that have just been read, before a reload puts them in force. */
static void judge_files(struct engine *engine)
{
	const struct reload *reload = &engine->reload;
	const char *key = config_restart_key(&engine->config, &reload->config);

	if (!reload->valid)
		set_stale(engine, STALE_REFUSED, reload->error.message);
	else if (reload->purpose == READ_TO_COMPARE &&
		 !config_same_sections(&engine->config, &reload->config))
		set_stale(engine, STALE_EDITED, "");
	else
		set_stale(engine, key ? STALE_UNTIL_RESTART : STALE_NOT, key ? key : "");
}

static json_t *absent_ports(struct engine *engine)
{
	json_t *findings = intent_findings(engine);
	json_t *list = json_array();

	for_each_finding(f, findings) {
		enum finding_id id = finding_named(f.id);

		if ((id == FINDING_PORT_MISSING || id == FINDING_NO_ROCE_PORT) && !f.accepted)
			json_array_append_new(list, json_sprintf("%s: %s", f.id, f.evidence));
	}
	json_decref(findings);
	return list;
}

void reload_log_warnings(struct engine *engine)
{
	json_t *warnings = absent_ports(engine);

	for (size_t i = 0; i < json_array_size(warnings); i++)
		log_line(engine->log, LEVEL_WARNING, "%s",
			 json_string_value(json_array_get(warnings, i)));
	json_decref(warnings);
}

/* Takes ownership of `config`. */
static void put_in_force(struct engine *engine, struct config config)
{
	config.settings = engine->config.settings;
	config_clear(&engine->config);
	engine->config = config;
	log_line(engine->log, LEVEL_INFO, "the policy was reloaded");
	engine->reload.changed |= ports_reconsider(engine);
	for (size_t i = 0; i < config.warning_count; i++)
		log_line(engine->log, LEVEL_WARNING, "%s", config.warnings[i].message);
	reload_log_warnings(engine);
}

static void fail(struct engine *engine)
{
	struct reload *reload = &engine->reload;
	struct client *client;

	if (reload->purpose == READ_FOR_RELOAD)
		log_line(engine->log, LEVEL_ERROR, "%s; the old policy stays",
			 reload->error.message);
	while ((client = control_resume(engine->control, reload->token)))
		client_fail(client, "policy", "%s", reload->error.message);
	config_clear(&reload->config);
}

static void reply_reloaded(struct engine *engine, uint64_t token)
{
	struct client *client;

	while ((client = control_resume(engine->control, token))) {
		json_t *warnings = intent_warnings(&engine->config);
		json_t *unmatched = absent_ports(engine);

		json_array_extend(warnings, unmatched);
		json_decref(unmatched);
		client_reply(client, json_pack("{sb sb so}", "reloaded", true, "changed",
					       engine->reload.changed, "warnings", warnings));
	}
	engine->reload.changed = false;
}

/* A script that goes on to `show` or `check` must find the ports that the new policy has added. */
static void reply_once_attached(struct engine *engine, uint64_t token)
{
	struct client *client;

	if (!links_attaching(engine)) {
		reply_reloaded(engine, token);
		return;
	}
	while (token != PORTS_ATTACHED && (client = control_resume(engine->control, token)))
		client_wait_for(client, PORTS_ATTACHED);
	outbox_send(&engine->outbox, (struct message){ .type = MESSAGE_SYNC });
}

void reload_take_sync(struct engine *engine)
{
	reply_once_attached(engine, PORTS_ATTACHED);
}

static void act_on_files(struct engine *engine)
{
	struct reload *reload = &engine->reload;

	selection_finish(engine->options, &reload->config);
	if (reload->purpose != READ_FOR_DRY_RUN)
		judge_files(engine);
	if (reload->purpose == READ_FOR_RELOAD)
		engine->reload_failed = !reload->valid;
	if (!reload->valid)
		fail(engine);
	else if (reload->purpose == READ_FOR_RELOAD)
		put_in_force(engine, reload->config);
	else if (reload->purpose == READ_FOR_DRY_RUN)
		dry_run_begin(engine, reload->config, reload->token);
	else
		config_clear(&reload->config);
	if (reload->purpose != READ_TO_COMPARE)
		reply_once_attached(engine, reload->token);
	reload->config = (struct config){ 0 };
	/* libc would otherwise keep the old policy's memory, which may be megabytes. */
	malloc_trim(0);
}

static void finish(struct engine *engine, bool files_read)
{
	event_del(engine->reload.readable);
	if (files_read)
		act_on_files(engine);
	engine->reload.token = 0;
}

static void give_up(struct engine *engine, unsigned error)
{
	struct reload *reload = &engine->reload;

	snprintf(reload->error.message, sizeof(reload->error.message),
		 "the NIC process does not answer: %s", strerror((int)error));
	reload->valid = false;
	finish(engine, true);
}

/* Readings are served in the order in which they were requested. */
static enum read_purpose next_purpose(const struct reload *reload)
{
	enum read_purpose first = 0;

	for (enum read_purpose purpose = 1; purpose < READ_PURPOSE_COUNT; purpose++) {
		if (reload->next[purpose] &&
		    (!reload->next[first] || reload->next[purpose] < reload->next[first]))
			first = purpose;
	}
	return first;
}

static void read_candidate(struct reload *reload)
{
	const json_t *name = member(reload->candidate, "name");

	reload->config.has_main_file = true;
	reload->valid = config_parse(
		&reload->config, json_is_string(name) ? json_string_value(name) : "the policy",
		bytes_of_string(string_of(reload->candidate, "policy")), &reload->error);
}

static bool has_candidate(const struct reload *reload)
{
	return reload->candidate && reload->purpose == READ_FOR_DRY_RUN;
}

static void start_next(struct engine *engine)
{
	static const uint8_t types[] = { [READ_FOR_RELOAD] = MESSAGE_LOAD_POLICY,
					 [READ_FOR_DRY_RUN] = MESSAGE_OPEN_POLICY,
					 [READ_TO_COMPARE] = MESSAGE_COMPARE_POLICY };
	struct reload *reload = &engine->reload;

	while (!reload->token && reload->next[next_purpose(reload)]) {
		enum read_purpose purpose = next_purpose(reload);
		struct message request = { .type = types[purpose] };
		unsigned error = channel_send(reload->channel, &request, NO_FD);

		reload->purpose = purpose;
		reload->token = reload->next[purpose];
		reload->next[purpose] = 0;
		reload->valid = true;
		if (has_candidate(reload))
			read_candidate(reload);
		if (error)
			give_up(engine, error);
		else
			event_add(reload->readable, NULL);
	}
}

/* The descriptor refers to a copy in memory, so reading it never blocks. */
static void read_file(struct engine *engine, const struct delivery *file)
{
	struct reload *reload = &engine->reload;
	struct bytes data = file->message.data;
	struct text name = text_of("%.*s", (int)data.len, (const char *)data.data);
	int error = file->message.error ? file->message.error : EMFILE;
	bool is_main = strcmp(name.s, engine->options->config_path) == 0;

	if (!reload->valid || (is_main && has_candidate(reload)))
		return;
	reload->config.has_main_file |= is_main;
	reload->valid = config_read(&reload->config, name.s, file->fd == NO_FD ? -error : file->fd,
				    &reload->error);
	if (file->message.error == ENOENT)
		source_blame(&reload->error, name.s, 0,
			     "the policy is gone: No such file or directory");
}

/* Reads one file per turn of the event loop, so that frames are served in between. */
static void on_readable(evutil_socket_t channel, short what, void *context)
{
	struct engine *engine = context;
	struct delivery delivery;
	unsigned error = channel_receive(channel, &delivery);

	if (error) {
		give_up(engine, error);
	} else {
		if (delivery.message.type == MESSAGE_POLICY_FILE)
			read_file(engine, &delivery);
		else
			finish(engine, delivery.message.error != EALREADY);
		delivery_clear(&delivery);
	}
	start_next(engine);
	surveys_take_news(engine);
}

void reload_init(struct engine *engine, int channel)
{
	engine->reload.channel = channel;
	engine->reload.readable =
		event_new(engine->base, channel, EV_READ | EV_PERSIST, on_readable, engine);
}

void reload_request(struct engine *engine, enum read_purpose purpose, struct client *client)
{
	struct reload *reload = &engine->reload;

	if (!reload->next[purpose])
		reload->next[purpose] = ++reload->last_token;
	if (client)
		client_wait_for(client, reload->next[purpose]);
	start_next(engine);
}

/* Dry runs share their answer, so one of a candidate must have the engine to itself. */
void reload_request_dry_run(struct engine *engine, json_t *candidate, struct client *client)
{
	struct reload *reload = &engine->reload;
	bool under_way = reload->next[READ_FOR_DRY_RUN] || engine->dry_running ||
			 (reload->token && reload->purpose == READ_FOR_DRY_RUN);

	if (under_way && (candidate || reload->candidate)) {
		client_fail(client, "busy", "another dry run is under way");
		return;
	}
	json_decref(reload->candidate);
	reload->candidate = json_incref(candidate);
	reload_request(engine, READ_FOR_DRY_RUN, client);
}

/* Under --auto-reload a change is loaded within moments, and judged then. */
void reload_compare(struct engine *engine)
{
	if (!engine->options->auto_reload && !reload_is_comparing(&engine->reload))
		reload_request(engine, READ_TO_COMPARE, NULL);
}

void reload_clear(struct reload *reload)
{
	event_free(reload->readable);
	json_decref(reload->candidate);
	config_clear(&reload->config);
}
