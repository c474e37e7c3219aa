/*
 * One port's whole behaviour: LLDP, DCBX and the care of its NIC. The daemon, the replay, the
 * simulations and the fuzzers all drive it the same way: tell it what happened, then call
 * port_poll() and do what it says, and call that again at the deadline. It does no I/O, and time
 * is an argument that must never go back. Outside core/, treat the struct as read-only.
 */
#ifndef CORE_PORT_H
#define CORE_PORT_H

#include "core/dcbx/cee.h"
#include "core/dcbx/negotiate.h"
#include "core/dcbx/peer.h"
#include "core/lldp/txtimer.h"
#include "core/nic/counters.h"
#include "core/nic/link.h"
#include "core/policy/policy.h"
#include "core/reconcile/reconcile.h"
#include "core/saved_state.h"
#include "util/time.h"
#include "util/token_bucket.h"

/* A port that ought to be set like this one: in the same bond, or another RoCE rail. */
struct sibling {
	char name[LINK_NAME_SIZE]; /* empty for none */
	uint8_t pfc, priority, dscp;
	uint8_t share; /* of RoCE's class */
};

struct port {
	struct link_info link;
	const struct driver *driver;
	const struct host_info *host;
	struct ip_address address;
	struct mac chassis;
	struct port_policy policy;
	struct observer observer;
	enum cause cause;

	struct neighbors neighbors;
	struct peer peer;
	struct cee_machine cee;
	struct negotiation negotiation;
	struct nic_state nic; /* as last read; without a NIC, a stand-in that takes everything */
	uint32_t speed;	      /* the last that was known, in Mbit/s */
	struct reconcile reconcile;
	struct counters *counters; /* NULL unless PFC is on and they have been read */
	msec_t count_at;
	struct sibling sibling; /* one that differs */

	struct tx_timer tx;
	bool simulated;
	bool speaking; /* neither observing nor displaced by firmware */
	bool shutdown_due;
	uint8_t last_discard; /* enum lldp_verdict */
	msec_t up_since;      /* or since we began to listen */
	msec_t pfc_differs_since;
	msec_t other_agent_until, unstable_until;
	struct bucket offer_changes;

	bool updated;			 /* since the last poll */
	msec_t update_at;		 /* when time alone will next change something */
	uint64_t findings;		 /* a bit for each that is raised */
	uint64_t advertised, remembered; /* fingerprints */
	bool save_due, move_remembered;
	bool save_urgent; /* a write is about to go, or a round has ended */
	struct bucket save_bucket;
};

/* Everything is copied but `host`, which must outlive the port. */
struct port_setup {
	const struct link_info *link;
	const struct port_policy *policy;
	const struct host_info *host;
	struct ip_address address;
	struct mac chassis;
	const struct nic_state *nic;	 /* NULL if there is none, or it cannot do DCB */
	const struct saved_state *saved; /* NULL if nothing is remembered */
	struct observer observer;
	bool own_recording; /* in which CEE's acknowledgements were meant for us */
	bool simulated; /* the peer is a recording: nothing is sent, and the NIC is never read again
			 */
};

struct port_actions {
	bool remember; /* save port_saved_state() */
	bool write;    /* the port has a write ready: call port_take_turn() when the NIC is free */
	bool read;     /* read the NIC, and answer with port_set_nic() */
	bool count;    /* read the NIC's counters, and answer with port_set_counters() */
	size_t frame_len;
	msec_t deadline;
	uint8_t frame[LLDP_TX_FRAME_MAX];
};

void port_init(struct port *port, const struct port_setup *setup, msec_t now);
void port_clear(struct port *port);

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
void port_set_counters(struct port *port, const struct counter_sample *sample, msec_t now);
void port_set_sibling(struct port *port, struct sibling sibling);
/* Lets through the writes that are held back. */
void port_apply(struct port *port, msec_t now);
/* In a replay: a neighbour's last frame is known to have been repeated until then. */
void port_vouch(struct port *port, struct bytes frame, msec_t until);
/* In a replay of our own recording: a frame that we sent, which is what CEE's peer answers. */
void port_recall_sent(struct port *port, struct bytes frame, msec_t now);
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

/* Makes `copy` what the port would come to under another policy. port_clear() it afterwards. */
void port_preview(struct port *copy, const struct port *port, const struct port_policy *policy,
		  msec_t now);

/* Moves such a copy past the round that takes DCBX from the firmware. False if there is none. */
bool port_preview_take_over(struct port *copy, msec_t now);

bool port_firmware_owned(const struct port *port);

/* Inside core/: works out everything again after a change of the inputs. */
void port_update(struct port *port, msec_t now);
/* The same, and cheaper, when only the neighbour table has changed. */
void port_update_neighbors(struct port *port, msec_t now);
/* Inside core/: deletes the neighbours whose time has run out. */
void port_age(struct port *port, msec_t now);

#endif
