/*
 * The inside of a port, for the files of this folder alone. A port owns the state of each module,
 * and hands each one its own state and what it may read of the others'.
 */
#ifndef CORE_PORT_PRIVATE_H
#define CORE_PORT_PRIVATE_H

#include "core/findings/findings.h"
#include "core/port.h"
#include "core/protocol/basic_tlvs.h"
#include "core/protocol/txtimer.h"
#include "core/reconcile/reconcile.h"

/* When the state file is written. */
struct saver {
	uint64_t fingerprint; /* of what was last seen */
	bool due;
	bool has_file;
	struct bucket bucket;
};

struct port {
	/* What the port has been told. */
	struct link_info link;
	const struct driver *driver;
	struct local_system system;
	struct pool *pool;
	const struct port_policy *policy; /* held in the pool */
	struct observer observer;
	struct sibling *sibling;    /* NULL until it has been told of one */
	struct parent_port *parent; /* NULL unless it is a VF */
	char *restore_routes;
	bool simulated, recorded_use;

	/* The modules' states. */
	struct neighbors neighbors;
	struct peer peer;
	struct cee_machine cee;
	struct negotiation negotiation;
	struct reconcile reconcile;
	struct symptoms symptoms;
	struct fault_watch faults;
	struct counters *counters;
	struct tx_timer tx;

	/* What the files of this folder keep between calls. */
	bool speaking, shutdown_due, aftermath_due;
	uint8_t news;	       /* an enum news, since the last poll */
	enum cause updated_by; /* the next poll puts new findings down to this */
	uint32_t speed;
	msec_t up_since;
	msec_t update_at; /* when time alone will next change something */
	msec_t count_at, glanced_at;
	struct raised findings;
	struct lldp_identity identity; /* of the last frame */
	uint64_t advertised;	       /* the fingerprint of the last frame */
	struct saver saver;
};

static inline struct event_sink port_events(const struct port *port, enum cause cause)
{
	return (struct event_sink){ port->observer, cause };
}

/* Has the next poll judge the findings again, after an input on which nothing else depends. */
static inline void port_touch(struct port *port, enum cause cause)
{
	port->news = NEWS_ANY;
	port->updated_by = cause;
}

/* update.c. The first two results are out of date once the port has changed. */
struct endpoint port_endpoint(const struct port *port);
struct reconcile_inputs port_reconcile_inputs(const struct port *port, enum cause cause);
/* Starts or stops sending, as the policy and the NIC's firmware demand. */
void port_update_speaking(struct port *port, msec_t now);
/* Works out everything again after a change of the inputs. */
void port_update(struct port *port, enum cause cause, msec_t now);
/* The same, and cheaper, after a frame that has changed only the neighbour table. */
void port_update_neighbors(struct port *port, msec_t now);

/* receive.c: deletes the neighbours whose time has run out. */
void port_age(struct port *port, msec_t now);
/* The link has gone down, and the cable may lead elsewhere when it returns. */
void port_lose_neighbors(struct port *port);

/* aftermath.c: a loss of the link is explained at the next reading of the counters. */
void port_await_aftermath(struct port *port, msec_t now);
void port_tell_aftermath(struct port *port, const struct counter_reading *reading, msec_t now);

/* evidence.c. The result borrows from the port. */
struct evidence port_evidence(const struct port *port);
/* After the modules have recalled their own parts. */
void port_recall_evidence(struct port *port, const struct saved_state *saved, msec_t now);

#endif
