/*
 * One port's whole behaviour: LLDP, DCBX and the care of its NIC. The daemon, the replay, the
 * simulations and the fuzzers all drive it the same way: tell it what happened, then call
 * port_poll() and do what it says, and call that again at the deadline. It does no I/O, and time
 * is an argument that must never go back. port_view() is the way to read it.
 */
#ifndef CORE_PORT_H
#define CORE_PORT_H

#include "core/findings/faults.h"
#include "core/findings/view.h"
#include "core/saved_state.h"
#include "util/pool.h"

struct port;

/* Everything is copied but `host`, which must outlive the port. */
struct port_setup {
	const struct link_info *link;
	const struct port_policy *policy;
	const struct host_info *host;
	struct ip_address address;
	struct mac chassis;
	const struct nic_state *nic;	 /* NULL if there is none */
	const struct saved_state *saved; /* NULL if nothing is remembered */
	const struct faults *faults;	 /* that an earlier port on this NIC had raised, or NULL */
	struct pool *pool; /* in which ports share what they have in common, or NULL */
	struct observer observer;
	bool own_recording;	      /* in which CEE's acknowledgements were meant for us */
	bool simulated, recorded_use; /* see struct endpoint */
};

struct port_actions {
	bool remember; /* save port_saved_state() */
	bool write;    /* the port has a write ready: call port_take_turn() when the NIC is free */
	bool survey;   /* survey the port before it is read, and answer with port_set_survey() */
	bool read;     /* read the NIC, and answer with port_set_nic() */
	bool count;    /* read the NIC's counters, and answer with port_set_counters() */
	bool faults_changed; /* keep port_view().faults for the next port on this NIC */
	size_t frame_len;
	msec_t deadline;
	uint8_t frame[LLDP_TX_FRAME_MAX];
};

struct port *port_new(const struct port_setup *setup, msec_t now);
void port_free(struct port *port);

/* These borrow from the port, until it is next told anything. */
struct port_view port_view(const struct port *port);
const struct link_info *port_link(const struct port *port);
const struct port_policy *port_policy(const struct port *port);
struct saved_state port_saved_state(const struct port *port, msec_t now);

/* False if nothing came of the frame that needs a poll, as with a repeat. */
bool port_receive(struct port *port, struct bytes frame, msec_t now);
/* A frame that something else on this host sent through the port. */
void port_overhear(struct port *port, struct bytes frame, msec_t now);

/* Whether port_set_link() would take this for a bounce that our own write has caused. */
bool port_loses_link_by_own_write(const struct port *port, const struct link_info *link,
				  msec_t now);
void port_set_link(struct port *port, const struct link_info *link, msec_t now);
void port_set_address(struct port *port, struct ip_address address);
void port_set_policy(struct port *port, const struct port_policy *policy, msec_t now);
/* `announced`: the kernel reported that someone wrote to the NIC. */
void port_set_nic(struct port *port, const struct nic_state *state, bool announced, msec_t now);
void port_read_failed(struct port *port, unsigned error, msec_t now);
void port_set_bond(struct port *port, struct bond_view bond, msec_t now);
void port_set_counters(struct port *port, const struct counter_reading *reading, msec_t now);
/* Somebody wants the counters as they are now. True if they are to be read for that. */
bool port_want_glance(struct port *port, msec_t now);
void port_set_glance(struct port *port, const struct counter_reading *reading);
/* A process says that it runs a job on the port, or with `ended` that it no longer does. */
void port_claim(struct port *port, uint32_t pid, bool ended, msec_t now);
void port_set_survey(struct port *port, const struct survey *survey, msec_t now);
/* Somebody wants to know who uses the port. True if the next poll will ask for a survey. */
bool port_want_survey(struct port *port, msec_t now);
/* The shell line that restores what our writes have deleted; empty once all of it is back. */
void port_set_lost_routes(struct port *port, const char *line);
void port_set_sibling(struct port *port, struct sibling sibling);
/* Only for a link that has a parent. */
void port_set_parent(struct port *port, const struct parent_port *parent, msec_t now);
/* Lets through the writes that the gate holds. */
void port_apply(struct port *port, msec_t now);
/* Pauses, resumes or rolls back. */
void port_set_hands(struct port *port, enum hands hands, msec_t now);
/* The operator says that the hardware has been repaired, and that the switch is meant to be as it
 * is. */
void port_clear_faults(struct port *port);
/* In a replay: a neighbour is known to have repeated this frame until `until`. */
void port_vouch(struct port *port, struct bytes frame, msec_t until);
/* In a replay of our own recording: a frame that we sent, which is what CEE's peer answers. */
void port_recall_sent(struct port *port, struct bytes frame, msec_t now);
/* In a replay of our own recording: what the surveys had shown. */
void port_recall_use(struct port *port, const struct use *use, msec_t now);
/* In a replay of our own recording: the faults that were raised, since it has no counters. */
void port_recall_faults(struct port *port, const struct faults *faults);
/* In a replay: the peer has sent a pause for these priorities. */
void port_see_pause(struct port *port, uint8_t priorities);
/* In a replay: the capture has no LLDP, which a filter or a mirror port may have left out. */
void port_do_without_lldp(struct port *port);
/* A recording has ended: what waits for time to pass happens now, and nothing ages. */
void port_conclude(struct port *port, msec_t now);
/* In a replay of our own recording: the daemon took the next loss of the link for its own. */
void port_expect_bounce(struct port *port, msec_t now);

void port_poll(struct port *port, msec_t now, struct port_actions *actions);
/*
 * Gives the port's next write, if it still has one. Poll the port before the write is made, since
 * it must be remembered first, and answer with port_write_done().
 */
bool port_take_turn(struct port *port, struct nic_write *write, msec_t now);
/* Whether the write that was handed out is no longer wanted, and should not be made if it waits. */
bool port_write_withdrawn(const struct port *port);
void port_write_done(struct port *port, const struct write_result *result, msec_t now);
/* Makes the port's next write on the forecast's NIC. `bounces`: no recorded link will show one. */
void port_write_as_forecast(struct port *port, bool bounces, msec_t now);
/* The last actions of a port that is about to go. `say_goodbye` asks for a shutdown frame. */
void port_finish(struct port *port, bool say_goodbye, struct port_actions *actions, msec_t now);

/* What the port would come to under another policy. port_free() the result. */
struct port *port_preview(const struct port *port, const struct port_policy *policy, msec_t now);
/* Skips the round in which such a copy takes DCBX from the firmware. False if there is none. */
bool port_preview_take_over(struct port *copy, msec_t now);

#endif
