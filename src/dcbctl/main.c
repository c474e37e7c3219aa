/* dcbctl: parses the command line and runs one command. */
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <unistd.h>

#include "dcbctl/cli.h"
#include "util/suggest.h"

#define COMMON_FLAGS (BIT(FLAG_SOCKET) | BIT(FLAG_JSON) | BIT(FLAG_HELP) | BIT(FLAG_VERSION))
#define LONG_ONLY(flag) (256 + (flag))

static const char short_options[] = ":S:jhVc:w:";

static const struct option options[FLAG_COUNT + 1] = {
	[FLAG_SOCKET] = { "socket", required_argument, NULL, 'S' },
	[FLAG_JSON] = { "json", no_argument, NULL, 'j' },
	[FLAG_HELP] = { "help", no_argument, NULL, 'h' },
	[FLAG_VERSION] = { "version", no_argument, NULL, 'V' },
	[FLAG_CONFIG] = { "config", required_argument, NULL, 'c' },
	[FLAG_AS] = { "as", required_argument, NULL, LONG_ONLY(FLAG_AS) },
	[FLAG_PORT] = { "port", required_argument, NULL, LONG_ONLY(FLAG_PORT) },
	[FLAG_DRIVER] = { "driver", required_argument, NULL, LONG_ONLY(FLAG_DRIVER) },
	[FLAG_WRITE] = { "write", required_argument, NULL, 'w' },
	[FLAG_REALTIME] = { "realtime", no_argument, NULL, LONG_ONLY(FLAG_REALTIME) },
	[FLAG_DSCP] = { "dscp", required_argument, NULL, LONG_ONLY(FLAG_DSCP) },
	[FLAG_TIMEOUT] = { "timeout", required_argument, NULL, LONG_ONLY(FLAG_TIMEOUT) },
	[FLAG_WATCH] = { "watch", no_argument, NULL, LONG_ONLY(FLAG_WATCH) },
	[FLAG_DRY_RUN] = { "dry-run", no_argument, NULL, LONG_ONLY(FLAG_DRY_RUN) },
	[FLAG_NO_GID_INDEX] = { "no-gid-index", no_argument, NULL, LONG_ONLY(FLAG_NO_GID_INDEX) },
	[FLAG_EXPLAIN] = { "explain", no_argument, NULL, LONG_ONLY(FLAG_EXPLAIN) },
	[FLAG_FAIL_ON] = { "fail-on", required_argument, NULL, LONG_ONLY(FLAG_FAIL_ON) },
	[FLAG_FORMAT] = { "format", required_argument, NULL, LONG_ONLY(FLAG_FORMAT) },
	[FLAG_ALL] = { "all", no_argument, NULL, LONG_ONLY(FLAG_ALL) },
	[FLAG_SINCE] = { "since", required_argument, NULL, LONG_ONLY(FLAG_SINCE) },
	[FLAG_FLOWS] = { "flows", required_argument, NULL, LONG_ONLY(FLAG_FLOWS) },
	[FLAG_PROFILE] = { "profile", required_argument, NULL, LONG_ONLY(FLAG_PROFILE) },
	[FLAG_FROM] = { "from", required_argument, NULL, LONG_ONLY(FLAG_FROM) },
	[FLAG_NO_MASK] = { "no-mask", no_argument, NULL, LONG_ONLY(FLAG_NO_MASK) },
};

static void print_usage(FILE *out)
{
	const struct command *c;

	fputs("Usage: dcbctl [-S SOCKET] [-j|--json] COMMAND\n\nCommands:\n", out);
	for (size_t i = 0; (c = command_at(i)); i++)
		fprintf(out, "  %-24s %s\n", text_of("%s %s", c->name, c->arguments).s, c->summary);
	fputs("\nOptions:\n"
	      "  -S, --socket PATH     dcbxd's socket (" DEFAULT_SOCKET ")\n"
	      "  -j, --json            print JSON\n"
	      "  -h, --help            this help; after a command, its options and examples\n"
	      "  -V, --version         show the version\n"
	      "\nExit status: 0 done, 1 failed, 2 wrong usage, 3 no daemon. See dcbctl(8).\n",
	      out);
}

static enum status fail_option(int problem, const char *word)
{
	struct text name = text_of("%.*s", (int)strcspn(word, "="), word);
	struct suggestion likely = { .typed = name.s + strspn(name.s, "-") };

	if (problem == ':')
		return cli_fail(STATUS_USAGE, "'%s' needs a value", text_escaped(word).s);
	if (optopt > 0 && optopt < 256 && strncmp(word, "--", 2) != 0)
		return cli_unknown("option", text_of("-%c", optopt).s, "", NULL);
	for (enum flag flag = 0; flag < FLAG_COUNT; flag++)
		suggest(&likely, options[flag].name);
	return cli_unknown("option", word, "--", likely.best);
}

static enum status parse_flags(struct cli *cli, int argc, char **argv)
{
	int dashes = 1;
	int option;

	while (dashes < argc && strcmp(argv[dashes], "--") != 0)
		dashes++;
	cli->program = dashes < argc ? argv + dashes + 1 : NULL;
	while ((option = getopt_long(argc, argv, short_options, options, NULL)) != -1) {
		if (option == '?' || option == ':')
			return fail_option(option, argv[optind - 1]);
		for (enum flag flag = 0; flag < FLAG_COUNT; flag++) {
			if (options[flag].val == option)
				cli->flag[flag] = options[flag].has_arg ? optarg : "";
		}
	}
	cli->args = argv + optind;
	cli->arg_count = (size_t)(argc - optind);
	return STATUS_DONE;
}

static const char *shift(struct cli *cli)
{
	cli->arg_count--;
	return *cli->args++;
}

static enum status run(struct cli *cli, const struct command *c)
{
	if (cli->flag[FLAG_HELP]) {
		printf("Usage: dcbctl %s [OPTION...] %s\n%c%s.\n\n%s", c->name, c->arguments,
		       c->summary[0] - 'a' + 'A', c->summary + 1, c->help);
		return STATUS_DONE;
	}
	for (enum flag flag = 0; flag < FLAG_COUNT; flag++) {
		if (cli->flag[flag] && !((c->flags | COMMON_FLAGS) & BIT(flag)))
			return cli_fail(STATUS_USAGE, "'%s' does not take --%s", c->name,
					options[flag].name);
	}
	if (c->run == run_job && cli->program && cli->program >= cli->args)
		cli->arg_count = (size_t)(cli->program - cli->args);
	if (cli->arg_count < c->args_min || cli->arg_count > c->args_max)
		return cli_fail(STATUS_USAGE, "too %s arguments; usage: dcbctl %s %s",
				cli->arg_count < c->args_min ? "few" : "many", c->name,
				c->arguments);
	return c->run(cli);
}

static enum status dispatch(struct cli *cli)
{
	struct suggestion likely = { 0 };
	const struct command *c;

	if (cli->flag[FLAG_VERSION]) {
		puts("dcbctl " PACKAGE_VERSION);
		return STATUS_DONE;
	}
	if (cli->arg_count > 0 && strcmp(cli->args[0], "help") == 0)
		cli->flag[FLAG_HELP] = shift(cli);
	if (cli->arg_count == 0) {
		print_usage(cli->flag[FLAG_HELP] ? stdout : stderr);
		return cli->flag[FLAG_HELP] ? STATUS_DONE : STATUS_USAGE;
	}
	likely.typed = shift(cli);
	for (size_t i = 0; (c = command_at(i)); i++) {
		if (strcmp(c->name, likely.typed) == 0)
			return run(cli, c);
		suggest(&likely, c->name);
	}
	return cli_unknown("command", likely.typed, "", likely.best);
}

static bool wants_colour(void)
{
	const char *off = getenv("NO_COLOR");
	const char *terminal = getenv("TERM");

	return isatty(STDOUT_FILENO) && !(off && *off) &&
	       !(terminal && strcmp(terminal, "dumb") == 0);
}

int main(int argc, char **argv)
{
	struct cli cli = { .page = { .out = stdout, .colour = wants_colour() } };
	enum status status = parse_flags(&cli, argc, argv);

	if (status == STATUS_DONE)
		status = dispatch(&cli);
	if (fflush(stdout) != 0 || ferror(stdout))
		status = cli_fail(STATUS_FAILED, "cannot write the output: %s", strerror(errno));
	return (int)status;
}
