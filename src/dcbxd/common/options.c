#include "dcbxd/common/options.h"

#include "util/hash.h"
#include "util/text.h"
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#define EXIT_USAGE 2

enum { OPTION_STATE_DIR = 256, OPTION_PERSIST_DIR, OPTION_AUTO_RELOAD };

static const char usage[] =
	"Usage: dcbxd [OPTION...] [PORT...]\n"
	"Negotiate DCBX with the switch over LLDP, and program the NIC.\n"
	"\n"
	"  -c, --config FILE    the policy, followed by FILE.d/*.conf\n"
	"                       (" DEFAULT_CONFIG ")\n"
	"  -S, --socket PATH    the control socket\n"
	"                       (" DEFAULT_SOCKET ")\n"
	"      --state-dir DIR  where state is kept across restarts\n"
	"                       (" DEFAULT_STATE_DIR ")\n"
	"      --persist-dir DIR\n"
	"                       where agreed values and faults outlive a reboot\n"
	"                       (" DEFAULT_PERSIST_DIR ")\n"
	"      --auto-reload    read the policy again whenever its files change\n"
	"  -t, --check-config   check the policy and exit; with -v, print the result\n"
	"  -n, --observe        listen and report; send nothing, write nothing\n"
	"  -v, --verbose        also log each offer and each discarded frame\n"
	"  -h, --help           show this help\n"
	"  -V, --version        show the version\n"
	"\n"
	"With PORT, only those ports are managed. See dcbxd(8) and dcbxd.conf(5).\n";

static const struct option long_options[] = {
	{ "config", required_argument, NULL, 'c' },
	{ "socket", required_argument, NULL, 'S' },
	{ "state-dir", required_argument, NULL, OPTION_STATE_DIR },
	{ "persist-dir", required_argument, NULL, OPTION_PERSIST_DIR },
	{ "auto-reload", no_argument, NULL, OPTION_AUTO_RELOAD },
	{ "check-config", no_argument, NULL, 't' },
	{ "observe", no_argument, NULL, 'n' },
	{ "verbose", no_argument, NULL, 'v' },
	{ "help", no_argument, NULL, 'h' },
	{ "version", no_argument, NULL, 'V' },
	{ 0 },
};

static int take_option(struct options *options, int option)
{
	switch (option) {
	case 'c':
		options->config_path = optarg;
		options->config_optional = false;
		break;
	case 'S':
		options->socket_path = optarg;
		break;
	case OPTION_STATE_DIR:
		options->state_dir = optarg;
		break;
	case OPTION_PERSIST_DIR:
		options->persist_dir = optarg;
		break;
	case OPTION_AUTO_RELOAD:
		options->auto_reload = true;
		break;
	case 't':
		options->check_only = true;
		break;
	case 'n':
		options->observe = true;
		break;
	case 'v':
		options->log.verbose = true;
		break;
	case 'h':
		fputs(usage, stdout);
		return EXIT_SUCCESS;
	case 'V':
		puts("dcbxd " PACKAGE_VERSION);
		return EXIT_SUCCESS;
	default:
		fputs("Try 'dcbxd --help'.\n", stderr);
		return EXIT_USAGE;
	}
	return OPTIONS_GO_ON;
}

int options_parse(struct options *options, int argc, char **argv)
{
	int status = OPTIONS_GO_ON;
	int option;

	*options = (struct options){
		.config_path = DEFAULT_CONFIG,
		.config_optional = true,
		.socket_path = DEFAULT_SOCKET,
		.state_dir = DEFAULT_STATE_DIR,
		.persist_dir = DEFAULT_PERSIST_DIR,
		.log = log_for_stderr(),
	};
	while (status == OPTIONS_GO_ON &&
	       (option = getopt_long(argc, argv, "c:S:tnvhV", long_options, NULL)) != -1)
		status = take_option(options, option);
	options->shares_persist_dir = strcmp(options->persist_dir, DEFAULT_PERSIST_DIR) == 0 &&
				      strcmp(options->socket_path, DEFAULT_SOCKET) != 0;
	options->ports = argv + optind;
	options->port_count = (size_t)(argc - optind);
	return status;
}

struct path options_kept_path(const struct options *options, const char *name, const char *ending)
{
	struct text suffix = { 0 };
	struct path path;

	if (options->shares_persist_dir)
		suffix = text_of("-%016jx",
				 (uintmax_t)fingerprint(bytes_of_string(options->socket_path)));
	snprintf(path.s, sizeof(path.s), "%s/%s%s.%s", options->persist_dir, name, suffix.s,
		 ending);
	return path;
}
