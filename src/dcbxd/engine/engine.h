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
#include "record/recorder.h"
#include "util/time.h"
#include "util/u64map.h"

/* The serial of a MESSAGE_SYNC says who waits for it. */
enum sync_purpose { SYNC_ATTACHED, SYNC_PING, SYNC_DRY_RUN, SYNC_SURVEYS };

/* A link that the policy selects. */
struct engine_port {
	struct engine *engine;
	uint32_t index, serial;
	uint16_t attach_error; /* it is tried again at each heartbeat */
	bool running;	       /* the NIC process has answered, and what follows is set up */
	int packet_fd;
	unsigned send_error; /* the last one, which was logged */
	struct event *readable, *timer;
	struct event *rested; /* made when frames first come fast */
	msec_t deadline, read_at;
	/* The fingerprints of the file that is kept across reboots, and of the last note of use. */
	uint64_t kept, use_noted;
	struct history history;
	struct recorder recorder;
	struct port *port;
	struct host_port in_host;
};

/* What a port's files say. Call saved_state_clear() afterwards. */
struct memory {
	struct saved_state saved;
	bool remembered;
	const char *state_problem, *kept_problem; /* NULL, or why that file is not used */
};

struct unmanaged_read {
	struct nic_state state;
	struct survey survey;
	struct memory memory;
	bool awaited;
};

/* Any Ethernet link. */
struct link {
	struct link_info info;
	bool in_dump;
	struct engine_port *managed;
	struct roster_entry *enrolled;	/* NULL unless it is a port, or has strayed */
	struct unmanaged_read *reading; /* for a dry run, if it is not managed */
};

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

struct arbiter {
	struct event *wake;
	bool busy;		    /* a write has not been answered yet */
	struct engine_port *writer; /* whose it is; NULL if that port has gone */
	uint32_t last_ticket;
	/* Shared with the NIC process, so that a write can be withdrawn while it waits in line. */
	_Atomic uint32_t *wanted_write;
};

struct engine {
	const struct options *options;
	const struct log *log;
	struct config config;
	struct accounts accounts;
	int notify_fd;

	struct event_base *base;
	struct outbox outbox;
	struct arbiter arbiter;
	struct reload reload;
	struct surveys surveys;
	struct config dry_run; /* the policy of one that waits for NICs to be read */
	bool dry_running;
	unsigned dry_run_syncs; /* that are not answered yet */
	struct control *control;
	struct http *http;
	struct host host;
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

/* Inside the engine. */
msec_t engine_now(void);
/* Milliseconds since 1970, for what people read; never for a timer. */
msec_t engine_wall_clock(void);
struct timeval engine_timeout(msec_t wait);
void engine_read_host(struct engine *engine);

/* links.c: which links are ports. */
void links_update(struct engine *engine, const struct link_info *info);
/* `moved`: it went to another network namespace. */
void links_remove(struct engine *engine, uint32_t index, bool moved);
void links_begin_dump(struct engine *engine);
void links_end_dump(struct engine *engine, bool complete);
/* Tries again each port that could not be attached. */
void links_retry(struct engine *engine);
/* After a change of policy. Returns whether that has changed anything for any port. */
bool links_reconsider(struct engine *engine);
/* Whether the NIC process has yet to answer for some port. */
bool links_attaching(const struct engine *engine);
void links_set_addresses(struct engine *engine, struct bytes addresses);
void links_clear(struct engine *engine);
struct port_query link_query(const struct engine *engine, const struct link_info *info);
bool link_policy(const struct engine *engine, const struct config *config, const struct link *link,
		 struct port_policy *policy);
/* The largest MTU that the policy gives the other members of this link's bond, or 0. */
uint32_t link_bond_mtu(const struct engine *engine, const struct config *config,
		       const struct link_info *info);
/* The port's VFs in this namespace, as report_add_functions() takes them. */
json_t *link_functions(const struct engine *engine, const struct link_info *port);
/* The running port at a position in `links`, or NULL. */
struct engine_port *engine_port_at(const struct engine *engine, size_t position);

/* engine_port.c: a port's socket and timer. */
struct engine_port *engine_port_new(struct engine *engine, uint32_t index);
void engine_port_read(struct engine_port *managed);
void engine_port_retry(struct engine_port *managed);
/* Takes the descriptor in the delivery. */
void engine_port_start(struct link *link, struct delivery *attached);
const char *engine_port_name(const struct engine_port *managed);
/* Does what the port asks for. Call it after telling the port anything. */
void engine_port_poll(struct engine_port *managed);
void engine_port_take_readback(struct engine_port *managed, const struct message *message);
void engine_port_take_counters(struct engine_port *managed, struct bytes sample);
void engine_port_take_survey(struct engine_port *managed, const struct survey *survey);
void engine_port_take_lost_routes(struct engine_port *managed, struct bytes line);
void engine_port_free(struct engine_port *managed, bool say_goodbye);

/* memory.c */
struct memory memory_read(const struct link_info *link, const struct message *reply);
/* The same for a port that starts, which also deals with a file that is not used. */
struct memory memory_recall(struct link *link, const struct message *attached);
void memory_save(struct engine_port *managed);

/* arbiter.c */
void arbiter_init(struct engine *engine, _Atomic uint32_t *wanted_write);
/* After each poll of a port. */
void arbiter_note(struct engine_port *managed, bool has_write);
void arbiter_write_done(struct engine *engine, const struct write_result *result);
void arbiter_forget(struct engine_port *managed);
void arbiter_clear(struct arbiter *arbiter);

/* recording.c. A note is taken over, and comes before the port is told what it says. */
void recording_begin(struct engine_port *managed, const struct saved_state *saved, msec_t now);
void recording_note(struct engine_port *managed, json_t *note);
/* After the port has been given a survey or its counters. */
void recording_use(struct engine_port *managed, bool surveyed);
/* After the port has been given the frame. `news`: it was not a mere repeat. */
void recording_frame(struct engine_port *managed, enum record_kind kind, struct bytes frame,
		     bool news, msec_t now);
void recording_export(const struct engine_port *managed, struct client *client);

/* host_news.c */
void host_news_init(struct engine *engine);
/* After the host has been told anything. */
void host_news_arm(struct engine *engine, msec_t now);
void host_news_share_bonds(struct engine *engine);
/* Compares the ports now, if that is due at all. */
void host_news_compare(struct engine *engine);

/* dry_run.c */
/* Takes the config over, and answers the clients that wait for `token` once the NICs are read. */
void dry_run_begin(struct engine *engine, struct config config, uint64_t token);
/* `link` is NULL if it has gone meanwhile. */
void dry_run_take_reading(struct engine *engine, struct link *link, const struct message *message);
/* Answers at once, for the ports that there are now, from what was last read of them. */
void dry_run_preview(struct engine *engine, const struct config *config, struct client *client);
void dry_run_take_sync(struct engine *engine);
void dry_run_forget(struct link *link);

/* choice.c: the ports that a request names, or all; in order of name. */
struct choice {
	struct engine_port **ports;
	size_t count;
	json_t *findings; /* those of the host that concern them */
};

/* Whether a request with these names, or with none, means that port. `bond` may be NULL. */
bool choice_takes(const json_t *names, const char *name, const char *bond, const char *role);
/* False if a name fits nothing, and the client has then been told. Call choice_clear() anyway. */
bool choice_make(struct choice *choice, struct engine *engine, const json_t *names,
		 struct client *client);
void choice_clear(struct choice *choice);

/* commands.c. free() the result. */
char *engine_metrics(struct engine *engine);

#endif
