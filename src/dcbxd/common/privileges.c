#include "dcbxd/common/privileges.h"

#include <cap-ng.h>
#include <errno.h>
#include <grp.h>
#include <linux/capability.h>
#include <pwd.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

/* The kernel's "nobody", which needs no account. */
#define OVERFLOW_ID 65534

/* Reads /etc/passwd directly: for a missing name, NSS would load libraries that stay in memory. */
static const struct passwd *packaged_user(void)
{
	FILE *file = fopen("/etc/passwd", "re");
	const struct passwd *user;

	if (!file)
		return NULL;
	while ((user = fgetpwent(file)) && strcmp(user->pw_name, PACKAGE_NAME) != 0)
		continue;
	fclose(file);
	return user;
}

static bool look_up_user(struct accounts *accounts, const char *name, const struct log *log)
{
	const struct passwd *user = *name ? getpwnam(name) : packaged_user();

	accounts->user_chosen = *name;
	accounts->uid = user ? user->pw_uid : OVERFLOW_ID;
	accounts->gid = user ? user->pw_gid : OVERFLOW_ID;
	if (*name && !user)
		log_line(log, LEVEL_ERROR, "user = \"%s\": there is no such user",
			 text_escaped(name).s);
	return user || !*name;
}

static bool look_up_group(struct accounts *accounts, const char *name, const struct log *log)
{
	const struct group *group = *name ? getgrnam(name) : NULL;

	accounts->has_control_group = group;
	accounts->control_group = group ? group->gr_gid : 0;
	if (*name && !group)
		log_line(log, LEVEL_ERROR, "control-group = \"%s\": there is no such group",
			 text_escaped(name).s);
	return group || !*name;
}

bool accounts_look_up(struct accounts *accounts, const struct daemon_settings *settings,
		      const struct log *log)
{
	accounts->owner = geteuid();
	return look_up_user(accounts, settings->user, log) &&
	       look_up_group(accounts, settings->control_group, log);
}

static bool has(unsigned capability)
{
	return capng_get_caps_process() == 0 &&
	       capng_have_capability(CAPNG_EFFECTIVE, capability) == 1;
}

bool privileges_suffice(const struct log *log)
{
	if (has(CAP_NET_RAW))
		return true;
	log_line(log, LEVEL_ERROR, "dcbxd needs CAP_NET_RAW and CAP_NET_ADMIN: run it as root");
	return false;
}

/* Narrowing the bounding set itself takes a capability, which a container may withhold. */
static bool keep_only(const unsigned *capabilities, size_t count, capng_select_t sets)
{
	bool may_bound = has(CAP_SETPCAP);

	capng_clear(CAPNG_SELECT_BOTH);
	for (size_t i = 0; i < count; i++)
		capng_update(CAPNG_ADD, CAPNG_EFFECTIVE | CAPNG_PERMITTED | CAPNG_BOUNDING_SET,
			     capabilities[i]);
	if (!may_bound)
		sets &= ~(unsigned)CAPNG_SELECT_BOUNDS;
	return (!sets || capng_apply(sets) == 0) && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0;
}

static bool failed(const struct log *log, const char *what)
{
	log_line(log, LEVEL_ERROR, "cannot %s: %s", what, strerror(errno));
	return false;
}

bool become_nic_process(const struct log *log)
{
	static const unsigned needed[] = { CAP_NET_RAW, CAP_NET_ADMIN };

	return keep_only(needed, has(CAP_NET_ADMIN) ? 2 : 1, CAPNG_SELECT_BOTH) ||
	       failed(log, "drop capabilities");
}

static bool change_user(const struct accounts *accounts)
{
	/* Failure is ignored, because a user namespace may forbid setgroups(). */
	setgroups(0, NULL);
	return setresgid(accounts->gid, accounts->gid, accounts->gid) == 0 &&
	       setresuid(accounts->uid, accounts->uid, accounts->uid) == 0;
}

bool become_engine(const struct accounts *accounts, const struct log *log)
{
	if (!keep_only(NULL, 0, CAPNG_SELECT_BOUNDS))
		return failed(log, "drop capabilities");
	if (!change_user(accounts)) {
		/* EINVAL: no other uid is mapped in this user namespace. */
		if (accounts->user_chosen && errno != EINVAL)
			return failed(log, "change to the configured user");
		log_line(log, errno == EINVAL || geteuid() != 0 ? LEVEL_DEBUG : LEVEL_WARNING,
			 "the engine keeps uid %u, without capabilities: %s", geteuid(),
			 strerror(errno));
	}
	return keep_only(NULL, 0, CAPNG_SELECT_CAPS) || failed(log, "drop capabilities");
}
