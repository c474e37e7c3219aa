/*
 * The one timer that runs without a cause. It shows systemd that the engine lives, finds out
 * whether the NIC process does, and tries again the ports that could not be attached.
 */
#ifndef DCBXD_ENGINE_HEARTBEAT_H
#define DCBXD_ENGINE_HEARTBEAT_H

#include "util/cursor.h"
#include "util/time.h"

struct engine;

struct heartbeat {
	struct event *timer;
	msec_t asked_at; /* when the ping that is still unanswered was sent, or 0 */
	msec_t fresh_at; /* all that happened before then has been reported */
	bool stall_logged;
};

void heartbeat_start(struct engine *engine);
void heartbeat_take_answer(struct engine *engine);
/* How long the state has not been refreshed, if that counts as a stall; otherwise 0. */
msec_t heartbeat_stall(const struct heartbeat *heartbeat, msec_t now);
void heartbeat_clear(struct heartbeat *heartbeat);

#endif
