/* dcbctl's command line, parsed, and what its commands share. */
#ifndef DCBCTL_CLI_H
#define DCBCTL_CLI_H

#include "tools/render/failure.h"
#include "tools/render/render.h"
#include "util/time.h"

enum flag {
	FLAG_SOCKET,
	FLAG_JSON,
	FLAG_HELP,
	FLAG_VERSION,
	FLAG_CONFIG,
	FLAG_AS,
	FLAG_PORT,
	FLAG_DRIVER,
	FLAG_WRITE,
	FLAG_REALTIME,
	FLAG_DSCP,
	FLAG_TIMEOUT,
	FLAG_WATCH,
	FLAG_DRY_RUN,
	FLAG_NO_GID_INDEX,
	FLAG_EXPLAIN,
	FLAG_FAIL_ON,
	FLAG_FORMAT,
	FLAG_ALL,
	FLAG_SINCE,
	FLAG_FLOWS,
	FLAG_PROFILE,
	FLAG_FROM,
	FLAG_NO_MASK,
	FLAG_COUNT
};

struct cli {
	const char *flag[FLAG_COUNT]; /* NULL if not given; "" for one that takes no value */
	char **args;		      /* after the command */
	size_t arg_count;
	char **program; /* what follows "--", up to a NULL; NULL without that */
	struct page page;
};

struct command {
	const char *name, *arguments, *summary;
	size_t args_min, args_max;
	unsigned flags; /* BIT(enum flag), beyond those that every command takes */
	enum status (*run)(struct cli *cli);
	const char *help; /* options and examples */
};

/* Returns NULL past the last command. */
const struct command *command_at(size_t index);

/* A usage error for a mistyped word. `best` is the suggestion, or NULL. */
enum status cli_unknown(const char *what, const char *typed, const char *prefix, const char *best);
void cli_print_json(const json_t *json);
/* Prints the JSON and releases it. */
void cli_print_new(json_t *json);
/* Prints the reply as JSON under --json, and otherwise as text its member `key`, or all of it. */
void cli_print(struct cli *cli, const json_t *reply, const char *key,
	       void (*render)(struct page *page, const json_t *list));
/* Reads a file as editors save it, or standard input for "-". free() the text. */
enum status cli_read_text(const char *path, size_t max, char **text);
void cli_pause(msec_t duration);
/* Finds an option's value among `words`, which end in NULL. The first is the default. */
enum status cli_choice(const char *option, const char *value, const char *const *words,
		       size_t *index);
/* Reads --dscp; -1 if it was not given. */
enum status cli_dscp(const struct cli *cli, int *dscp);
/* Reads --fail-on: the least severity that fails, which is a warning by default. */
enum status cli_fail_on(const struct cli *cli, enum level *level);
/* Reads --timeout, and leaves `seconds` as it is if that was not given. */
enum status cli_timeout(const struct cli *cli, double *seconds);
/* Reads --as, if it was given. */
enum status cli_station(const struct cli *cli, struct mac *station);

/* Waits as `dcbctl wait` does, and gives the last reply to `check` if there was one. */
enum status cli_await_ready(const struct cli *cli, json_t **reply);

/* The reply to `history`, with the kept events too. `since` is in milliseconds, or -1 for each
 * port's last. */
enum status cli_history(const struct cli *cli, long long since, json_t **reply);
/* Adds to a reply to `show` what only root can read. */
void cli_add_pcie_settings(json_t *reply);
/* Waits until dcbxd writes to none of the ports, and gives the reply to a brief `show`. */
enum status cli_await_writes(const struct cli *cli, json_t **shown);

enum status run_report(struct cli *cli);
enum status run_scan(struct cli *cli);
enum status run_selftest(struct cli *cli);
enum status run_pause(struct cli *cli);
enum status run_resume(struct cli *cli);
enum status run_rollback(struct cli *cli);
enum status run_show(struct cli *cli);
enum status run_peer(struct cli *cli);
enum status run_check(struct cli *cli);
enum status run_wait(struct cli *cli);
enum status run_job(struct cli *cli);
enum status run_counters(struct cli *cli);
enum status run_history(struct cli *cli);
enum status run_monitor(struct cli *cli);
enum status run_metrics(struct cli *cli);
enum status run_reload(struct cli *cli);
enum status run_apply(struct cli *cli);
enum status run_clear(struct cli *cli);
enum status run_replay(struct cli *cli);
enum status run_capture(struct cli *cli);
enum status run_inject(struct cli *cli);
enum status run_export(struct cli *cli);
enum status run_import(struct cli *cli);
enum status run_suggest(struct cli *cli);
enum status run_compare(struct cli *cli);
enum status run_probe(struct cli *cli);

#endif
