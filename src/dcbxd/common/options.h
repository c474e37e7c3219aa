/* dcbxd's command line. */
#ifndef DCBXD_COMMON_OPTIONS_H
#define DCBXD_COMMON_OPTIONS_H

#include "dcbxd/common/log.h"
#include <limits.h>

struct options {
	const char *config_path;
	bool config_optional; /* the default path need not exist */
	const char *socket_path, *state_dir, *persist_dir;
	/* It seems to run beside another dcbxd: it has its own socket but no own folder. */
	bool shares_persist_dir;
	bool check_only, observe, auto_reload;
	struct log log;
	char *const *ports; /* if any are named, no other port is touched */
	size_t port_count;
};

#define OPTIONS_GO_ON (-1)

struct path {
	char s[PATH_MAX];
};

/* A file in the folder that outlives reboots. A daemon that shares the folder gets a name of its
 * own. */
struct path options_kept_path(const struct options *options, const char *name, const char *ending);
/* Returns OPTIONS_GO_ON, or the status to exit with. */
int options_parse(struct options *options, int argc, char **argv);

#endif
