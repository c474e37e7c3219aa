#include "dcbctl/cli.h"

#include <stdlib.h>
#include <time.h>

#include "config/source.h"
#include "core/model/describe.h"
#include "report/reader.h"
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

void cli_print_json(const json_t *json)
{
	json_dumpf(json, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
	putchar('\n');
}

void cli_print_new(json_t *json)
{
	cli_print_json(json);
	json_decref(json);
}

enum status cli_station(const struct cli *cli, struct mac *station)
{
	const char *address = cli->flag[FLAG_AS];

	if (!address || parse_mac(address, station))
		return STATUS_DONE;
	return cli_fail(STATUS_USAGE, "--as takes an address like 00:00:5e:00:53:01, not '%s'",
			text_escaped(address).s);
}

enum status cli_unknown(const char *what, const char *typed, const char *prefix, const char *best)
{
	return cli_fail(STATUS_USAGE, "unknown %s '%s'; %s", what, text_escaped(typed).s,
			best ? text_of("did you mean '%s%s'?", prefix, best).s
			     : "try 'dcbctl --help'");
}

void cli_print(struct cli *cli, const json_t *reply, const char *key,
	       void (*render)(struct page *page, const json_t *list))
{
	bool no_port = member(reply, "ports") && json_array_size(member(reply, "ports")) == 0;

	if (cli->flag[FLAG_JSON]) {
		cli_print_json(reply);
		return;
	}
	if (key || no_port)
		render_host_findings(&cli->page, reply);
	if (!no_port)
		render(&cli->page, key ? member(reply, key) : reply);
	else if (count_findings(member(reply, "findings"), LEVEL_ERROR) == 0 &&
		 reported_lent_count(member(reply, "findings")) == 0)
		page_paragraph(&cli->page, 0, STYLE_PLAIN, "No port matches the policy.");
	for (size_t i = 0; i < json_array_size(member(reply, "warnings")); i++)
		cli_fail(STATUS_DONE, "warning: %s",
			 json_string_value(json_array_get(member(reply, "warnings"), i)));
}

void cli_pause(msec_t duration)
{
	nanosleep(
		&(struct timespec){ (time_t)(duration / 1000), (long)(duration % 1000 * 1000000) },
		NULL);
}

enum status cli_choice(const char *option, const char *value, const char *const *words,
		       size_t *index)
{
	struct text all = { 0 };

	for (*index = 0; words[*index]; ++*index) {
		if (!value || strcmp(value, words[*index]) == 0)
			return STATUS_DONE;
		text_separate(&all, words[*index + 1] ? ", " : " or ");
		text_add(&all, "%s", words[*index]);
	}
	return cli_fail(STATUS_USAGE, "--%s takes %s, not '%s'", option, all.s,
			text_escaped(value).s);
}

enum status cli_fail_on(const struct cli *cli, enum level *level)
{
	static const char *const levels[] = { "warning", "error", NULL };
	size_t index;
	enum status status = cli_choice("fail-on", cli->flag[FLAG_FAIL_ON], levels, &index);

	*level = index ? LEVEL_ERROR : LEVEL_WARNING;
	return status;
}

enum status cli_timeout(const struct cli *cli, double *seconds)
{
	const char *text = cli->flag[FLAG_TIMEOUT];
	char *end = NULL;

	*seconds = text ? strtod(text, &end) : *seconds;
	if (!text || (end != text && (!*end || strcmp(end, "s") == 0) && *seconds >= 0))
		return STATUS_DONE;
	return cli_fail(STATUS_USAGE, "--timeout takes seconds, not '%s'", text_escaped(text).s);
}

enum status cli_dscp(const struct cli *cli, int *dscp)
{
	const char *text = cli->flag[FLAG_DSCP];
	char *end;
	long number;

	*dscp = text ? dscp_by_name(text) : -1;
	if (!text || *dscp >= 0)
		return STATUS_DONE;
	number = strtol(text, &end, 10);
	*dscp = (int)number;
	if (end != text && !*end && number >= 0 && number < DSCP_COUNT)
		return STATUS_DONE;
	return cli_fail(STATUS_USAGE, "--dscp takes 0 to 63 or a name such as AF31, not '%s'%s",
			text_escaped(text).s,
			number >= DSCP_COUNT && number <= UINT8_MAX
				? text_of("; if that is a ToS byte, its DSCP is %ld", number >> 2).s
				: "");
}

enum status cli_read_text(const char *path, size_t max, char **text)
{
	int fd = strcmp(path, "-") == 0 ? dup(STDIN_FILENO)
					: open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	struct bytes content = { 0 };
	uint8_t *buffer = NULL;
	int error = fd < 0 ? errno : source_read(fd, max, &content, &buffer);
	struct config_error problem;

	*text = error || content.len > max ? NULL : source_decode(path, content, &problem);
	free(buffer);
	if (fd >= 0)
		close(fd);
	if (error)
		return cli_fail(STATUS_FAILED, "cannot read %s: %s", text_escaped(path).s,
				strerror(error));
	if (content.len > max)
		return cli_fail(STATUS_FAILED, "cannot read %s: it is larger than %zu KiB",
				text_escaped(path).s, max / 1024);
	return *text ? STATUS_DONE : cli_fail(STATUS_FAILED, "%s", problem.message);
}
