/*
 * The report's JSON read back into types, for the text, the exports, the metrics and `compare`. It
 * takes a port of `show` or of `check`, saved by this release or an earlier one. What the JSON
 * lacks is left zeroed, and a string that it lacks is empty. Strings are borrowed from the JSON.
 * Rows that are only printed or summed as they stand, such as counters and TLVs, stay JSON.
 */
#ifndef REPORT_READER_H
#define REPORT_READER_H

#include "core/model/counters.h"
#include "report/json.h"

struct reported_roce {
	struct roce place;
	uint64_t dscps; /* those that serve as well as the place's own, which is among them */
	uint8_t levels; /* the same for service levels */
	bool meant;	/* the port is judged for all that a job needs */
	bool managed, lossless, lossy_on_purpose, pfc_unverified;
	bool nic_trusts_dscp;
	const char *rdma_device, *reason;
	uint32_t rdma_port;
};

/* What the port is to be set to, held or not, in the terms that other tools have. */
struct reported_goal {
	struct dcb_values values; /* ETS only if all its classes are strict or ETS */
	struct rates rates;	  /* by those classes */
	struct roce roce;
	bool trusts_dscp, ecn;
	uint32_t pause; /* the directions of global pause, or UNSET where they do not matter */
	uint32_t mtu;
};

struct reported_feature {
	const char *reason, *error;
	bool willing, nic_differs;
};

struct reported_neighbor {
	bool present;
	const char *label, *chassis_id, *system_name, *port_id, *port_description;
	uint32_t frame_size;
};

struct reported_pcie {
	uint32_t width;
	double speed;
};

struct reported_path {
	uint32_t speed, vlan_mtu;
	struct reported_pcie pcie,
		narrowest;	   /* the NIC's own link, and the slowest up to the root */
	uint32_t max_read_request; /* 0 unless root asked; then the next two are known */
	bool acs, relaxed_ordering;
	const char *firmware_version, *driver_version, *iommu;
	const char *address; /* the first that RoCE can use, with its prefix length */
	int gid_index;	     /* of that address, or -1 */
	bool has_address;
};

struct reported_finding {
	const char *id; /* NULL beyond the last */
	const char *evidence, *fix, *line;
	const char *port, *role, *bond; /* of one of the host's findings */
	const json_t *lent;		/* with `port-lent`: what is known of that port */
	enum level severity;
	enum level worst; /* of it and its consequences, which follow it in the list */
	bool accepted, follows;
	bool of_known_port; /* `port` is one that the host has had, and not just a name */
	size_t index;
};

/* One link of the chain of evidence. */
struct reported_link {
	const char *name; /* NULL beyond the last */
	const char *state, *evidence;
	bool blocks;
	size_t index;
};

struct reported_port {
	const char *name, *role, *driver, *bus, *state, *dialect, *mac, *waits_for, *bond;
	bool link_up, settled, has_nic, is_function;
	bool plain, transmits;	   /* it has 'dcbx = false'; its policy has it send LLDP */
	bool muted, named_by_name; /* it has 'transmit = false'; it has 'port-id = name' */
	const char *chassis_id;	   /* as the policy chooses it, or empty */
	bool default_route;	   /* any, in any table */
	bool shares_default;	   /* each of them has a hop through another port too */
	bool main_route; /* the default route that the host uses; only `suggest` finds that out */
	bool lent;	 /* only its name, role, driver, bus, leaf and `roce` are known */
	bool ready;	 /* no link of its chain blocks */
	bool unproven, unheard; /* it only lacks evidence; that evidence is the neighbour's frame */
	const json_t *findings, *chain; /* for the two loops below */
	size_t errors, warnings;	/* the findings that the policy does not accept */
	uint32_t mtu;
	struct dcb_values local, operational, nic, peer; /* the peer's ETS is its Configuration */
	struct dcb_values recommended;			 /* only ETS */
	struct reported_feature feature[FEATURE_COUNT];
	bool peer_willing;	     /* for PFC */
	struct nic_settings managed; /* the wanted values of those that the policy manages */
	struct nic_settings on_nic;
	struct reported_roce roce;
	struct reported_goal goal;
	struct reported_neighbor neighbor;	/* the one in use */
	struct reported_neighbor last_neighbor; /* only while none is heard */
	const char *leaf; /* the chassis ID of either, or of a lent port's last neighbour */
	struct reported_path path;
	const json_t *json; /* all of it, for its rows */
};

struct reported_ports {
	struct reported_port *list;
	size_t count;
	const json_t *findings;	 /* those that belong to no port that exists; may be NULL */
	size_t errors, warnings; /* among those */
};

#define for_each_port(port, ports) \
	for (const struct reported_port *port = (ports)->list; \
	     (port) < (ports)->list + (ports)->count; (port)++)

#define for_each_finding(f, list) \
	for (struct reported_finding f = reported_finding_at(list, 0); f.id; \
	     f = reported_finding_at(list, f.index + 1))

#define for_each_chain_link(l, port) \
	for (struct reported_link l = reported_link_at(port, 0); l.name; \
	     l = reported_link_at(port, l.index + 1))

struct reported_finding reported_finding_at(const json_t *list, size_t index);
struct reported_link reported_link_at(const struct reported_port *port, size_t index);
struct reported_port reported_port_read(const json_t *json);
/* The totals of a port's `counters`. */
struct counter_sample reported_counters(const json_t *port);
struct reported_ports reported_ports_read(const json_t *reply);
void reported_port_clear(struct reported_port *port);
void reported_ports_clear(struct reported_ports *ports);

/* The verdict that `check --fail-on error` gives. With no port, nothing was seen to work. */
bool host_is_ready(size_t ports, size_t ready_ports, const json_t *findings);
bool reported_ports_ready(const struct reported_ports *ports);

/* How many ports the host's findings give as lent. They are not among a reply's `ports`. */
size_t reported_lent_count(const json_t *findings);
/* The ports, and then those. It borrows from `ports`; free() the list. */
struct reported_ports reported_ports_with_lent(const struct reported_ports *ports);

/* Those that the policy accepts are left out. */
size_t count_findings(const json_t *findings, enum level severity);
/* Whether the NIC process hangs, so that nothing in the reply is up to date. */
bool reported_as_stalled(const json_t *findings);
/* Whether a word of a request means this port: its name, its bond's, a glob or @role. `bond` may be
 * NULL. */
bool port_word_fits(const char *word, const char *name, const char *bond, const char *role);
/* Whether a finding of the host names this port, or the title of a section that takes it. */
bool reported_finding_covers(struct reported_finding finding, const char *port);

/* What the NIC runs, or what is in force where there is none. */
static inline const struct dcb_values *reported_running(const struct reported_port *port)
{
	return port->has_nic ? &port->nic : &port->operational;
}

static inline uint8_t reported_goal_priority(const struct reported_goal *goal, uint8_t dscp)
{
	const struct app_entry *entry = app_set_find(&goal->values.app, SELECTOR_DSCP, dscp);

	return entry ? entry->priority % PRIORITY_COUNT : dscp / 8;
}

#endif
