/* Drops the privileges that each process does not need. Each function logs its own failure. */
#ifndef DCBXD_COMMON_PRIVILEGES_H
#define DCBXD_COMMON_PRIVILEGES_H

#include <sys/types.h>

#include "config/config.h"
#include "dcbxd/common/log.h"

struct accounts {
	uid_t owner; /* who started us; may change things, as root may */
	uid_t uid;   /* the engine's */
	gid_t gid;
	bool user_chosen;
	bool has_control_group;
	gid_t control_group;
};

bool accounts_look_up(struct accounts *accounts, const struct daemon_settings *settings,
		      const struct log *log);
/* Whether the process has CAP_NET_RAW, without which it cannot run at all. */
bool privileges_suffice(const struct log *log);
/* Stays uid 0, for root's files under /sys, with CAP_NET_ADMIN and CAP_NET_RAW alone. */
bool become_nic_process(const struct log *log);
/* Drops all capabilities, and changes to the engine's uid where that is possible. */
bool become_engine(const struct accounts *accounts, const struct log *log);

#endif
