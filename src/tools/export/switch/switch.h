/* What the switch port at the far end must do to match this one. Each vendor prints it its way. */
#ifndef TOOLS_EXPORT_SWITCH_SWITCH_H
#define TOOLS_EXPORT_SWITCH_SWITCH_H

#include "tools/export/export.h"

/* A place to start from: they depend on the switch's buffers and speed. */
#define ECN_MIN_KB 150
#define ECN_MAX_KB 1500
#define PLACEHOLDER "SWITCH_PORT"

struct switch_port {
	const struct reported_goal *host;
	const char *name;	  /* plainly a port's name, or a placeholder */
	struct ets_tables queues; /* the host's classes under the switch's numbers */
	unsigned used;		  /* the queues that have a priority */
	bool schedules;		  /* the host has shares for the switch to match */
	bool jumbo;
	uint8_t roce_queue;
};

struct vendor {
	const char *system;
	char comment;
	const char *port_prefix; /* how its ports' names begin */
	bool strict_on_top;	 /* strict queues must have the highest numbers */
	void (*print)(FILE *out, const struct switch_port *port);
};

enum status export_switch(FILE *out, const struct reported_ports *ports,
			  const struct vendor *vendor);
/* For a format that is one document. The result borrows from the port. */
struct switch_port switch_port_of(const struct reported_port *reported, bool strict_on_top);
/* Fails if two ports face one switch and differ. */
enum status switch_ports_agree(const struct reported_ports *ports);
/* "3,5". */
struct text comma_list(unsigned mask);

#endif
