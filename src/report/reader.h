/*
 * The report's JSON read back into types, for whatever acts on it: the exports, the metrics, and
 * the commands that give a verdict. It takes a port of `show` or of `check`, from this release or
 * an earlier one. What the JSON lacks is left zeroed, and a string that it lacks is empty.
 */
#ifndef REPORT_READER_H
#define REPORT_READER_H

#include "report/json.h"

struct reported_roce {
	struct roce place;
	uint64_t dscps; /* those that serve as well as the place's own, which is among them */
	uint8_t levels; /* the same for service levels */
	bool meant;	/* the port is judged for all that a job needs */
	bool managed, lossless, lossy_on_purpose, pfc_unverified;
	bool nic_trusts_dscp;
	bool policy_trusts_pcp;
	const char *rdma_device;
	uint32_t rdma_port;
};

/* The neighbour in use. */
struct reported_neighbor {
	bool present;
	const char *chassis_id, *system_name, *port_id, *port_description;
	uint32_t frame_size;
};

struct reported_path {
	uint32_t speed, vlan_mtu, pcie_width;
	double pcie_speed;
	const char *firmware_version, *driver_version;
	bool has_address;
};

struct reported_port {
	const char *name, *role, *driver, *bus, *state, *dialect;
	const char *waits_for;
	const char *bond;
	bool link_up, settled, has_nic;
	bool plain, transmits;	   /* it has 'dcbx = false'; its policy has it send LLDP */
	bool muted, named_by_name; /* it has 'transmit = false'; it has 'port-id = name' */
	const char *chassis_id;	   /* as the policy chooses it, or empty */
	bool default_route;	   /* any, in any table */
	bool main_route; /* the default route that the host uses; only `suggest` finds that out */
	bool is_function;
	bool lent;     /* only its name, role, driver, bus and `roce` are known */
	bool expected; /* its policy has expectations */
	bool ready;    /* no link of its chain blocks */
	const json_t *chain;
	uint32_t mtu;
	struct dcb_values operational, nic, peer; /* the peer's ETS is its Configuration */
	struct dcb_values recommended;		  /* only ETS */
	struct nic_settings managed; /* the wanted values of those that the policy manages */
	struct nic_settings on_nic;
	struct reported_roce roce;
	struct reported_neighbor neighbor;
	struct reported_path path;
	size_t errors, warnings; /* the findings that the policy does not accept */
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

/* Both borrow their strings from the JSON. */
struct reported_port reported_port_read(const json_t *json);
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

/* Whether it is an error that the policy does not accept. */
bool reported_finding_fails(const json_t *finding);
/* Whether a finding of the host names this port, or the title of a section that takes it. */
bool reported_finding_covers(const json_t *finding, const char *port);

/* What the NIC runs, or what is in force where there is none. */
static inline const struct dcb_values *reported_running(const struct reported_port *port)
{
	return port->has_nic ? &port->nic : &port->operational;
}

#endif
