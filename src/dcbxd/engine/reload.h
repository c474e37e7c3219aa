/*
 * Reading the policy again, for a reload, a dry run or a comparison. The policy opener reads the
 * files and sends their content, so the engine never waits for a file system. One reading is under
 * way at a time, and requests that arrive meanwhile share the next one.
 */
#ifndef DCBXD_ENGINE_RELOAD_H
#define DCBXD_ENGINE_RELOAD_H

#include <jansson.h>

#include "config/config.h"
#include "core/findings/host.h"
#include "report/json.h"

struct client;
struct engine;

enum read_purpose { READ_FOR_RELOAD, READ_FOR_DRY_RUN, READ_TO_COMPARE, READ_PURPOSE_COUNT };

/* Each reading has a token, for which its clients wait. 0 is none. */
struct reload {
	int channel;
	struct event *readable;
	uint64_t last_token, next[READ_PURPOSE_COUNT];

	/* The reading that is under way. */
	uint64_t token;
	enum read_purpose purpose;
	struct config config;
	struct config_error error;
	json_t *candidate; /* the last dry run's request, if that has a policy for the main file */
	bool valid;
	bool changed; /* a reload whose clients still wait has changed some port's policy */

	/* How the files differed from the policy that runs, when they were last read. */
	enum staleness stale;
	struct text stale_detail;
};

void reload_init(struct engine *engine, int channel);
/* A reload is all or nothing. `client` gets the outcome, and is NULL if nobody waits for it. */
void reload_request(struct engine *engine, enum read_purpose purpose, struct client *client);
/* `candidate` is NULL for the files as they are. */
void reload_request_dry_run(struct engine *engine, json_t *candidate, struct client *client);
/* Brings `stale` up to date. surveys_take_news() is called when that is done. */
void reload_compare(struct engine *engine);
/* The NIC process has done all that it was asked before the last MESSAGE_SYNC. */
void reload_take_sync(struct engine *engine);
/* Logs the sections that match no port. */
void reload_log_warnings(struct engine *engine);
void reload_clear(struct reload *reload);

static inline bool reload_is_comparing(const struct reload *reload)
{
	return reload->next[READ_TO_COMPARE] ||
	       (reload->token && reload->purpose == READ_TO_COMPARE);
}

#endif
