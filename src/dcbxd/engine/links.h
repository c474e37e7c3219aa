/* The table of the host's Ethernet links, and the ports among them. It starts and stops none. */
#ifndef DCBXD_ENGINE_LINKS_H
#define DCBXD_ENGINE_LINKS_H

#include "dcbxd/engine/engine.h"
#include "record/recorder.h"

/* A link that the policy selects. */
struct engine_port {
	struct engine *engine;
	uint32_t index, serial;
	/* What has failed is tried again at each heartbeat. */
	uint16_t attach_error, save_error, keep_error;
	bool running;	 /* the NIC process has answered, and what follows is set up */
	bool dirty;	 /* it has been told something since its last poll */
	bool pause_kept; /* the file that is kept across reboots has a pause */
	TAILQ_ENTRY(engine_port) next_dirty;
	int packet_fd;
	unsigned send_error; /* the last one, which was logged */
	struct event *readable, *timer;
	struct event *rested; /* made when frames first come fast */
	msec_t deadline, read_at;
	msec_t refresh_at; /* a client may have the NIC read from then on; NEVER while it is being
			      read */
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
	bool remembered, pause_kept;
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
	bool can_dcb;	   /* `info` denies it while the link has a leader */
	bool left_written; /* it has left the policy with writes that were not rolled back */
	bool own_wire; /* it hears another neighbour than its leader, whatever the driver says */
	struct engine_port *managed;
	struct roster_entry *enrolled;	/* NULL unless it is a port, or has strayed */
	struct unmanaged_read *reading; /* for a dry run, if it is not managed */
};

/* Brings the host's name up to date. */
void engine_read_host(struct engine *engine);

struct port_query link_query(const struct engine *engine, const struct link_info *info);
/* False if the policy does not take the link. Only the second shares the MTU of a bond. */
bool link_own_policy(const struct engine *engine, const struct config *config,
		     const struct link *link, struct port_policy *policy);
bool link_policy(const struct engine *engine, const struct config *config, const struct link *link,
		 struct port_policy *policy);
/* The largest MTU that the policy gives the other members of this link's bond, or 0. */
uint32_t link_bond_mtu(const struct engine *engine, const struct config *config,
		       const struct link_info *info);
/* The port's VFs in this namespace, as report_add_functions() takes them. */
json_t *link_functions(const struct engine *engine, const struct link_info *port);
void link_forget_reading(struct link *link);
/* Whether the NIC process has yet to answer for some port. */
bool links_attaching(const struct engine *engine);

/* The running port at a position in `links`, or NULL. */
struct engine_port *engine_port_at(const struct engine *engine, size_t position);
const char *engine_port_name(const struct engine_port *managed);
/* Sends the NIC process a message that only names the port. */
void engine_port_ask(const struct engine_port *managed, enum message_type type);
/* Call it after telling the port anything. poll.c then does what the port asks for. */
void engine_port_touch(struct engine_port *managed);

static inline struct link *link_at(const struct engine *engine, size_t position)
{
	return engine->links.slot[position].value;
}

#endif
