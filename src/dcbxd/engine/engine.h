/*
 * The unprivileged process: frames, timers, negotiation and the control socket on one libevent
 * loop. It makes no call that can wait for a driver; the NIC process does those.
 */
#ifndef DCBXD_ENGINE_ENGINE_H
#define DCBXD_ENGINE_ENGINE_H

#include "config/config.h"
#include "core/host/host.h"
#include "dcbxd/common/options.h"
#include "dcbxd/common/privileges.h"
#include "dcbxd/engine/control.h"
#include "dcbxd/engine/heartbeat.h"
#include "dcbxd/engine/history.h"
#include "dcbxd/engine/intent.h"
#include "dcbxd/engine/reload.h"
#include "dcbxd/engine/roster.h"
#include "dcbxd/engine/surveys.h"
#include "dcbxd/ipc/channel.h"
#include "dcbxd/ipc/outbox.h"
#include "kernel/addresses.h"
#include "kernel/clock.h"
#include "util/pool.h"
#include "util/u64map.h"

/* The serial of a MESSAGE_SYNC says who waits for it. */
enum sync_purpose { SYNC_ATTACHED, SYNC_PING, SYNC_DRY_RUN, SYNC_SURVEYS };

/* What main() has prepared while it still had privileges. The engine takes it all over. */
struct engine_start {
	const struct options *options;
	struct config config;
	struct accounts accounts;
	struct bytes roster; /* that file, or nothing */
	struct machine machine;
	int channel, opener_channel, control_fd, notify_fd;
	int metrics_fd; /* -1 if there is no listener */
	_Atomic uint32_t *wanted_write;
};

/* The one write that the NIC process has been given. */
struct writing {
	bool busy;		  /* it has not been answered yet */
	struct engine_port *port; /* whose it is; NULL if that port has gone */
	uint32_t last_ticket;
	/* Shared with the NIC process, so that a write can be withdrawn while it waits in line. */
	_Atomic uint32_t *wanted;
};

struct engine {
	const struct options *options;
	const struct log *log;
	struct config config;
	struct accounts accounts;
	int notify_fd;

	struct event_base *base;
	struct outbox outbox;
	TAILQ_HEAD(, engine_port) dirty;
	struct event *after_input;
	struct writing writing;
	struct reload reload;
	struct surveys surveys;
	struct config dry_run; /* the policy of one that waits for NICs to be read */
	bool dry_running;
	unsigned dry_run_syncs; /* that are not answered yet */
	struct control *control;
	struct http *http;
	struct host host;
	struct pool pool; /* of what ports have in common */
	struct event *compare_timer;
	struct heartbeat heartbeat;
	struct intent intent;
	struct roster roster;
	uint64_t last_event;

	struct host_info host_info;
	struct address_list addresses;
	bool has_chassis;
	struct mac chassis;
	struct u64map links; /* of struct link, by interface index */
	uint32_t last_serial;
	bool dumping, dumped, ready, finishing;
	bool reload_failed; /* the last one */
	struct packet_batch *batch;

	bool say_goodbye;
	int status;
};

/* Returns the exit status, once the NIC process has been told to quit. */
int engine_run(struct engine_start *start);

/* Its steps, for the fuzzers. */
bool engine_init(struct engine *engine, const struct engine_start *start);
void engine_take_message(struct engine *engine, struct delivery *delivery);
void engine_finish(struct engine *engine);

#endif
