/*
 * In the NIC process: noticing that the policy's files have changed. Under --auto-reload it reads
 * them once a second. inotify would miss a link's target, and busy nodes run out of its instances.
 */
#ifndef DCBXD_PRIVILEGED_POLICY_WATCH_H
#define DCBXD_PRIVILEGED_POLICY_WATCH_H

#include "dcbxd/common/options.h"

/* Fingerprints of the files' names and contents. */
struct policy_watch {
	uint64_t loaded, last_seen;
};

uint64_t policy_fingerprint(const struct options *options);
/* Before the policy is first read, so that no change falls between the two. */
struct policy_watch policy_watch_begin(const struct options *options);
/* A timer to poll, or -1 without --auto-reload. */
int policy_watch_timer(const struct options *options);
/* When the timer is readable. True once a change has stood for a whole interval. */
bool policy_watch_check(struct policy_watch *watch, const struct options *options, int timer);

#endif
