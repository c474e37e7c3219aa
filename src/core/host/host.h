/*
 * What lies between a host's ports: whose write goes next, what the members of a bond see of each
 * other, what a VF sees of its port, and which ports differ that ought not to. Like a port it does
 * no I/O and has no clock.
 */
#ifndef CORE_HOST_HOST_H
#define CORE_HOST_HOST_H

#include "core/host/rails.h"
#include "core/port.h"
#include "util/u64map.h"

/* The owner fills in `port` and `owner`, and keeps this struct until host_remove(). */
struct host_port {
	struct port *port;
	void *owner;
	struct rail rail;
	uint64_t bond_signature;
	uint64_t in_line_since; /* on the host's count of turns; 0 unless it has a write ready */
};

/* Zeroed, it has no ports. */
struct host {
	struct u64map ports; /* of struct host_port, by interface index */
	size_t in_line;	     /* how many of them have a write ready */
	uint64_t turns;
	bool bonds_changed; /* host_share_bonds() is due now */
	msec_t compare_at;  /* when host_compare() is due; 0 if it is not */
};

/* The owner of the port is to pass these on to it, and then to poll it. */
typedef void bond_news(void *owner, struct bond_view view);
typedef void sibling_news(void *owner, struct sibling sibling);
typedef void parent_news(void *owner, const struct parent_port *parent);

void host_add(struct host *host, struct host_port *member);
void host_remove(struct host *host, struct host_port *member, msec_t now);
/* After each poll of a port. `has_write`: it has asked for a turn. */
void host_note(struct host *host, struct host_port *member, bool has_write, msec_t now);
/* The owner of the port that has waited longest to write, or NULL. Ports thereby take turns. */
void *host_next_turn(struct host *host);
/* Tells each port whose view of its bond has changed. */
void host_share_bonds(struct host *host, bond_news *tell, msec_t now);
/* Tells each port for which the sibling that differs from it has changed. */
void host_compare(struct host *host, sibling_news *tell);
/* What a VF is to know of its physical port. */
struct parent_port host_parent_of(const struct host *host, const struct link_info *function);
/* Tells each VF whose physical port has changed. It is due whenever host_compare() is. */
void host_share_parents(struct host *host, parent_news *tell);
void host_clear(struct host *host);

#endif
