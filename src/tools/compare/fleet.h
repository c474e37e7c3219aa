/*
 * What is kept of many hosts' reports in order to compare them: a few words for each port, and
 * none of the JSON. Every string is printable ASCII and is stored once, so that equal strings are
 * equal pointers.
 */
#ifndef TOOLS_COMPARE_FLEET_H
#define TOOLS_COMPARE_FLEET_H

#include "tools/compare/traits.h"
#include "util/u64map.h"

/* In one input. */
#define HOSTS_MAX 100000

enum host_fact { FACT_VERSION, FACT_POLICY, HOST_FACT_COUNT };

struct fleet_host {
	const char *name;
	const char *own_name; /* what the report or its line prefix calls it; may be shared */
	const char *source;   /* the file's name without its ending, and a line if need be */
	const char *node;     /* its name without a domain, as a scheduler knows it; or NULL */
	const char *findings; /* as a port's, of those that belong to no port */
	const char *fact[HOST_FACT_COUNT]; /* NULL where the report does not say */
	long long uptime;		   /* in seconds, or 0 */
	size_t number;
	bool differs; /* a setting or a port of it stands out */
};

struct fleet_port {
	struct fleet_host *host;
	const char *name;
	const char *group; /* "@role", or else the name */
	/* The neighbour's chassis ID with its name, its name, and its port. NULL if not known. */
	const char *leaf, *leaf_name, *leaf_port;
	const char *leaf_id; /* its chassis ID alone */
	const char *subnet;  /* of the port's first address, or NULL */
	bool is_rail;	     /* it is one of the host's RoCE ports */
	bool strayed;	     /* it has been named as being on the wrong leaf */
	bool heard;	     /* that neighbour is heard now, and not just remembered */
	uint64_t address;
	const char *trait[TRAIT_COUNT]; /* NULL where the report does not say */
	long long tally[TALLY_COUNT];	/* -1 where the driver does not count */
	const char *findings;		/* a line for each: "error port-missing" */
};

/* A run of a list of ports. */
struct ports {
	struct fleet_port **at;
	size_t count;
};

/* A zeroed fleet is empty. */
struct fleet {
	struct fleet_host **hosts;
	size_t host_count;
	struct ports ports;
	json_t *unreadable; /* `source` and `problem` of each input that is no report; or NULL */
	size_t skipped;	    /* the lines of noise */
	const char *first_skipped;
	size_t repeats;		/* the reports that equal an earlier one, and are not counted */
	struct u64map contents; /* the hosts, by a fingerprint of all that is compared */
	void *words;
};

const char *fleet_word(struct fleet *fleet, const char *printable);
/*
 * Takes one output of `dcbctl --json show` or of `dcbctl report`, or counts it as unreadable.
 * `prefix` is the label that pdsh or the like gave it, or empty; `place` is where a person finds
 * the input.
 */
void fleet_add(struct fleet *fleet, const json_t *input, const char *prefix, const char *source,
	       const char *place);
void fleet_add_unreadable(struct fleet *fleet, const char *place, const char *problem);
/* `first` is one of the lines, with its place. */
void fleet_add_skipped(struct fleet *fleet, size_t lines, const char *first);
/* After the last report: gives each host a name of its own, and each port its group. */
void fleet_finish(struct fleet *fleet);
void fleet_clear(struct fleet *fleet);

/* After fleet_finish(). Empty for none. */
static inline const char *fleet_port_role(const struct fleet_port *port)
{
	return *port->group == '@' ? port->group + 1 : "";
}

/* One of a port's strings, by which lists of ports are sorted and cut into runs. */
typedef size_t port_key;
#define PORT_KEY(field) offsetof(struct fleet_port, field)

static inline const char *port_word(const struct fleet_port *port, port_key key)
{
	return *(const char *const *)(const void *)((const char *)port + key);
}

/* A copy of the ports that have such a string, sorted by it and then by host. free() its `at`. */
struct ports ports_sorted(struct ports ports, port_key key);
/* Takes the first run of equal strings off a sorted list. False once the list is empty. */
bool ports_take_run(struct ports *rest, port_key key, struct ports *run);
/* Takes this host's ports, if any, off the front of a list that is sorted by host. */
struct ports ports_take_host(struct ports *rest, const struct fleet_host *host);
/* The run that has this string in a sorted list; it may be empty. */
struct ports ports_find_run(struct ports sorted, port_key key, const char *word);

#endif
