/*
 * The policy files as data, and the policy that they give each port. Each file is parsed alone
 * and appended; sections are merged only when a port is looked up. dcbxd.conf(5) has the format.
 */
#ifndef CONFIG_CONFIG_H
#define CONFIG_CONFIG_H

#include <sys/socket.h>

#include "core/model/link.h"
#include "core/protocol/policy.h"
#include "util/text.h"

#define CONFIG_FILE_MAX (1024 * 1024)
#define CONFIG_FILES_MAX 256
#define CONFIG_SECTIONS_MAX 4096
#define CONFIG_WARNINGS_MAX 16

#define SETTING_SIZE 64

/* The keys outside any section. An empty string is the default. */
struct daemon_settings {
	char user[SETTING_SIZE];
	char control_group[SETTING_SIZE];
	char metrics_listen[SETTING_SIZE];
};

/* "127.0.0.1:9841" or "[::]:9841". Names are not looked up. */
bool parse_listen_address(const char *text, struct sockaddr_storage *address);

struct section;

/* "FILE:LINE: cause", or "FILE: cause" where no line is to blame. Printable ASCII. */
struct config_error {
	char message[2 * TEXT_SIZE + 16];
};

/* Zeroed, it is empty. */
struct config {
	struct daemon_settings settings;
	struct section *sections;
	size_t section_count, file_count;
	size_t first_file_sections;
	uint64_t hash;	    /* of the files' words: their comments and spacing do not count */
	bool has_main_file; /* and not only drop-ins */
	struct config_error *warnings; /* of what is valid, but hardly meant */
	size_t warning_count;
};

/* After a failure the config is only good for config_clear(). */
bool config_parse(struct config *config, const char *name, struct bytes content,
		  struct config_error *error);
/* Takes a descriptor that it leaves open, or the negative errno of the attempt to open `name`. */
bool config_read(struct config *config, const char *name, int fd, struct config_error *error);
/* With no file at all, the policy is `port "*" {}`. */
void config_finish(struct config *config);
/* The same, but that policy only observes. */
void config_finish_observing(struct config *config);
void config_clear(struct config *config);
/* As the JSON and the metrics give it. */
struct text config_hash(const struct config *config);

/* Gets each file as config_read() takes it. False stops the walk. */
typedef bool config_visitor(void *context, const char *name, int fd);
/*
 * `path`, then the files ending in .conf in `path`.d by name. A missing `path` may be optional, but
 * a link that leads nowhere never is.
 */
bool config_walk(const char *path, bool optional, config_visitor *visit, void *context);
/* Walks and reads, and leaves it to the caller to finish. */
bool config_load(struct config *config, const char *path, bool optional,
		 struct config_error *error);

struct port_query {
	const struct link_info *link;
	const char *bond; /* the name of the bond that it is a member of, or NULL */
	bool named;	  /* the operator asked for it by name, so globs take it too */
};

/* False if no section matches or the port is disabled. Otherwise policy_clear() the result. */
bool config_resolve(const struct config *config, const struct port_query *query,
		    struct port_policy *policy);

/* Comments, spacing, the order of a section's keys and the division into files do not count. */
bool config_same_sections(const struct config *a, const struct config *b);
/* The first key that differs and takes effect only at a restart, or NULL. */
const char *config_restart_key(const struct config *running, const struct config *read);

/* One section by itself. Its names and globs each end in a NUL, and an empty one ends them all. */
const char *config_section_names(const struct config *config, size_t index);
/* Whether it applies to the port. */
bool config_section_takes(const struct config *config, size_t index,
			  const struct port_query *query);
/* What its own keys make of the defaults. policy_clear() the result. */
struct port_policy config_section_policy(const struct config *config, size_t index);
/*
 * What a NIC would get that had one of the section's names or globs as its own, from all sections.
 * policy_clear() the result.
 */
struct port_policy config_policy_for_name(const struct config *config, size_t index,
					  const char *name);

#endif
