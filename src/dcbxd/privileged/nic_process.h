/*
 * The privileged process. It makes every call that can wait for a driver, reports links and
 * readbacks, opens files for the engine, and never reads a frame. One thing at a time: the
 * kernel's RTNL lock would serialise them anyway.
 */
#ifndef DCBXD_PRIVILEGED_NIC_PROCESS_H
#define DCBXD_PRIVILEGED_NIC_PROCESS_H

#include <limits.h>

#include "dcbxd/ipc/channel.h"
#include "dcbxd/privileged/lost_routes.h"
#include "dcbxd/privileged/policy_opener.h"
#include "dcbxd/privileged/policy_watch.h"
#include "dcbxd/privileged/roster_store.h"
#include "kernel/gateways.h"
#include "kernel/nic_io.h"
#include "kernel/pcie.h"
#include "kernel/statistics.h"
#include "util/u64map.h"

/* What a port's state file is named after. */
struct state_name {
	struct mac mac;
	char port[LINK_NAME_SIZE]; /* empty unless another port has the same address */
};

/* The readings that are dear, and are repeated with the counters until they are due again. */
struct slow_readings {
	struct pcie_errors pcie;
	struct optics optics;
	msec_t pcie_due, optics_due;
	uint32_t carrier_changes; /* when the optics were read */
};

struct attached_nic {
	struct nic_state state; /* as last read, without its entries */
	struct nic_memory memory;
	struct gateways gateways;
	struct lost_routes lost;
	struct statistics_layout statistics;
	struct slow_readings slow;
};

/* A link that the engine manages. */
struct attachment {
	struct link_info link;
	struct state_name state_name;
	struct attached_nic *nic;	 /* NULL for a veth */
	bool follows;			 /* another function runs DCB for its wire */
	unsigned unread;		 /* enum nic_part: what may have changed since */
	msec_t functions_read_at;	 /* when all functions were last read */
	bool function_changed;		 /* since the engine's last request */
	bool functions_skipped;		 /* by the reading that answered it */
	uint16_t save_error, keep_error; /* of the last attempts, as the engine knows them */
	uint32_t serial;
	int packet_fd;	/* kept open, so that the slow last close is not the engine's */
	bool announced; /* someone wrote to it, and it has not been read since */
	bool gone;
};

struct nic_process {
	const struct options *options;
	struct policy_opener *opener;
	const _Atomic uint32_t *wanted_write;
	uint32_t answered_ticket;
	msec_t wrote_at;
	int channel;
	struct nl_sock *requests, *events;
	struct nl_sock *ethtool_events; /* may be NULL */
	struct inventory *inventory;	/* NULL until a NIC is read */
	msec_t routes_due;		/* changes in it are not looked at before then */
	msec_t ways_due,
		ways_read_at; /* when watch_ways() is to look, or 0; and when it last did */
	struct ethtool_requests ethtool;
	struct address_list addresses;
	struct policy_watch policy;
	int uevents, mounts, policy_timer; /* may be -1 */
	bool had_rdma_cm;
	msec_t rdma_settles_at;	   /* a device came, and may not have its GIDs until then; or 0 */
	struct u64map attachments; /* of struct attachment, by interface index */
	struct u64map probed; /* of struct link_info: what was found out about physical links */
	bool links_lost, addresses_changed, announcements;
	bool save_failed, keep_failed,
		history_failed; /* the last attempt failed, which was logged */
	struct roster_store roster;
};

/* What main() has prepared. The NIC process takes the policy over. */
struct nic_process_start {
	const struct options *options;
	struct config config;
	struct policy_watch policy;
	int channel, opener_channel;
	/* In memory shared with the engine: the ticket of the write that it still wants, or 0. */
	const _Atomic uint32_t *wanted_write;
};

/* Returns the exit status. */
int nic_process_run(struct nic_process_start start);
/* Frees what the handlers have gathered, for nic_process_run() and the fuzzer. */
void nic_process_clear(struct nic_process *np);

/* A failed send is ignored: if the engine has gone, the next receive reports it. */
static inline void nic_tell(const struct nic_process *np, struct message message)
{
	channel_send(np->channel, &message, NO_FD);
}

static inline struct message message_about(enum message_type type,
					   const struct attachment *attachment)
{
	return (struct message){ .type = (uint8_t)type,
				 .index = attachment->link.index,
				 .serial = attachment->serial };
}

/* requests.c */
void nic_handle_request(struct nic_process *np, const struct message *request);
void attachment_free(struct attachment *attachment);

/* readings.c */
struct device nic_device(const struct nic_process *np, const struct link_info *link);
/* `bond` is room for the name that the query points to. */
struct port_query nic_query(const struct nic_process *np, const struct link_info *link,
			    struct device *bond);
/*
 * Asks the kernel about the link's addresses, about those that its policy expects it to reach, and
 * about their gateways. Only an attached port that is not just observed has those asked on the
 * wire.
 */
void nic_reach(struct nic_process *np, const struct link_info *link, struct nic_state *state);
/* What writes to this link would cost at this instant. */
struct routes nic_routes(struct nic_process *np, const struct link_info *link,
			 const struct nic_memory *memory);
/* Reads what is `unread`. The state must be zeroed, and is so after a failure. */
unsigned nic_read_and_keep(struct nic_process *np, struct attachment *attachment,
			   struct nic_state *state);
/* Reads what is `unread` and `parts`, and tells the engine. */
void nic_report_state(struct nic_process *np, struct attachment *attachment, unsigned parts);
void nic_report_as(struct nic_process *np, struct attachment *attachment, unsigned parts,
		   enum message_type type);

/* counting.c: answers MESSAGE_READ_COUNTERS or MESSAGE_GLANCE. */
void nic_report_counters(struct nic_process *np, struct attachment *attachment, bool glance);

/* watch.c */
/* Passes on queued link events, and notes the rest for watch_catch_up(). */
void watch_drain(struct nic_process *np);
void watch_ethtool(struct nic_process *np);
void watch_hotplug(struct nic_process *np);
/* Once a new RDMA device has settled, reads every NIC again. A link may then become a port. */
void watch_rdma_settled(struct nic_process *np);
/* Reads only the host's path, and reports a change. `rerouted`: routes may have changed too. */
void watch_path(struct nic_process *np, struct attachment *attachment, bool rerouted);
/* Calls watch_path() for all ports after route events. Returns the milliseconds to wait, or -1. */
int watch_ways(struct nic_process *np);
void watch_catch_up(struct nic_process *np);
/* Reports one link as it is now. */
unsigned watch_refresh(struct nic_process *np, uint32_t index, struct link_info *link);
void watch_clear(struct nic_process *np);

/* route_watch.c */
/* Tells the engine of the routes that an earlier daemon has lost. */
void route_watch_attached(struct nic_process *np, struct attachment *attachment);
/* As nic_routes(), for the last look before a write. */
struct routes route_watch_look(struct nic_process *np, const struct attachment *attachment);
/* Keeps the commands for whatever these effects are about to delete. */
void route_watch_before_write(struct nic_process *np, struct attachment *attachment,
			      unsigned effects);
/* Sends MESSAGE_LOST_ROUTES if its line has changed. The inventory must be current. */
void route_watch_review(struct nic_process *np, struct attachment *attachment);
/* Reports the state if its routes have changed. */
void route_watch_check(struct nic_process *np, struct attachment *attachment);
/* Runs the two functions above where they are due. Returns the milliseconds to wait, or -1. */
int route_watch_catch_up(struct nic_process *np);

/* state_store.c */
/* Any file that is kept across reboots. Empty if it cannot be trusted. free() the data. */
struct bytes kept_load(const struct options *options, const char *path, size_t size_max);
/* The file stays for whoever wants to look at it. Under --observe nothing is touched. */
void kept_set_aside(const struct options *options, const char *path, struct bytes problem);
struct state_name state_store_name(const struct nic_process *np, const struct link_info *link);
/* Another file of the port in the state folder. */
struct path state_store_path(const struct nic_process *np, const struct state_name *name,
			     const char *ending);
/* Sets the reply's `data`, `kept` and `shared`. Call state_store_unload() once it is sent. */
void state_store_load(const struct nic_process *np, const struct state_name *name,
		      struct message *reply);
void state_store_unload(struct message *reply);
/* Does what a MESSAGE_SAVE, a MESSAGE_KEEP or a MESSAGE_SET_ASIDE asks. */
void state_store_serve(struct nic_process *np, struct attachment *attachment,
		       const struct message *request);
void state_store_remove(const struct nic_process *np, const struct state_name *name);

#endif
