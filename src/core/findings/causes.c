/* Which findings follow from which, so that an operator reads the cause first and one fix. */
#include <stdlib.h>

#include "core/findings/judging.h"
#include "core/findings/status.h"
#include "util/alloc.h"

/* The findings that follow when RoCE's values have not reached the NIC. */
#define UNWRITTEN \
	FINDING_PFC_MISMATCH, FINDING_DSCP_MISMATCH, FINDING_ROCE_LOSSY, FINDING_PORTS_DISAGREE, \
		FINDING_PCP_WITHOUT_VLAN, FINDING_HEADROOM_SHORT, FINDING_GLOBAL_PAUSE, \
		FINDING_ECN_OFF, FINDING_TOS_LOSSY, FINDING_TOS_OVERRIDDEN, \
		FINDING_VLAN_MAP_LOSSY, FINDING_ROCE_V1, FINDING_PFC_UNRELIABLE

#define IDS(...) ((const enum finding_id[]){ __VA_ARGS__, FINDING_NONE })

static bool roce_failed(const struct port_view *port)
{
	return port_failed_items(port) & items_of_roce();
}

static bool mtu_held(const struct port_view *port)
{
	return decision_held_for(port->upkeep.decision, HELD_FOR_FRAME_SIZE) &&
	       !findings_roce_held(port);
}

/* A cause's row comes before those of its consequences. The first row that fits wins. */
static const struct {
	enum finding_id cause;
	const enum finding_id *consequences;
	bool (*only_if)(const struct port_view *port);
} causes[] = {
	{ FINDING_LINK_FLAPPING,
	  IDS(FINDING_LINK_DOWN, FINDING_PEER_SILENT, FINDING_NOTHING_RECEIVED) },
	{ FINDING_OPTICS_FAILING, IDS(FINDING_LINK_DOWN) },
	{ FINDING_LINK_DOWN, IDS(FINDING_PEER_SILENT, FINDING_WRONG_PEER, FINDING_RDMA_INACTIVE,
				 FINDING_NO_GID, FINDING_NO_ADDRESS) },
	{ FINDING_FRAMES_DISCARDED, IDS(FINDING_WRONG_PEER, FINDING_PEER_SILENT) },
	{ FINDING_NOTHING_RECEIVED, IDS(FINDING_WRONG_PEER) },
	{ FINDING_WRONG_PEER,
	  IDS(UNWRITTEN, FINDING_OFFER_REFUSED, FINDING_PEER_WITHOUT_DCBX, FINDING_DIALECT_MISMATCH,
	      FINDING_MTU_MISMATCH, FINDING_LINK_SLOW, FINDING_CHANGE_PENDING) },
	{ FINDING_PFC_WITHDRAWN, IDS(FINDING_OFFER_WITHDRAWN, FINDING_PEER_WITHOUT_DCBX) },
	{ FINDING_FIRMWARE_AGENT, IDS(UNWRITTEN) },
	{ FINDING_KERNEL_LOCKDOWN, IDS(FINDING_ECN_OFF, FINDING_ECN_UNAVAILABLE) },
	{ FINDING_IWARP_DEVICE, IDS(FINDING_NO_ADDRESS) },
	{ FINDING_MTU_MISMATCH, IDS(FINDING_CHANGE_PENDING, FINDING_MTU_SMALL), mtu_held },
	{ FINDING_OFFER_REFUSED, IDS(UNWRITTEN, FINDING_ROCE_NO_BANDWIDTH) },
	{ FINDING_POLICY_UNFIT, IDS(UNWRITTEN) },
	{ FINDING_WRITE_FAILED, IDS(UNWRITTEN, FINDING_NIC_DRIFT), roce_failed },
	{ FINDING_BOUNCES_STOPPED, IDS(UNWRITTEN, FINDING_CHANGE_PENDING, FINDING_WRITES_LIMITED),
	  findings_roce_held },
	{ FINDING_CHANGE_PENDING, IDS(UNWRITTEN), findings_roce_held },
	{ FINDING_PAUSED, IDS(UNWRITTEN), findings_roce_held },
	{ FINDING_WRITES_LIMITED, IDS(UNWRITTEN) },
	{ FINDING_SEVERAL_PEERS, IDS(FINDING_PFC_MISMATCH, FINDING_DSCP_MISMATCH) },
	{ FINDING_CEE_UNACKNOWLEDGED, IDS(FINDING_PFC_MISMATCH, FINDING_DSCP_MISMATCH) },
	{ FINDING_PFC_MISMATCH,
	  IDS(FINDING_DSCP_MISMATCH, FINDING_ROCE_LOSSY, FINDING_PORTS_DISAGREE,
	      FINDING_LOSSY_PAUSES, FINDING_LOSSLESS_DISCARDS) },
	{ FINDING_ROCE_LOSSY,
	  IDS(FINDING_TOS_LOSSY, FINDING_TRAFFIC_LOSSY, FINDING_PORTS_DISAGREE) },
	{ FINDING_VLAN_MAP_LOSSY, IDS(FINDING_TOS_LOSSY, FINDING_TRAFFIC_LOSSY) },
	{ FINDING_TOS_LOSSY, IDS(FINDING_TRAFFIC_LOSSY) },
	{ FINDING_TOS_OVERRIDDEN, IDS(FINDING_TRAFFIC_LOSSY) },
	{ FINDING_PCP_WITHOUT_VLAN, IDS(FINDING_TRAFFIC_LOSSY) },
	{ FINDING_RDMA_INACTIVE, IDS(FINDING_NO_GID) },
	{ FINDING_BOND_INACTIVE,
	  IDS(FINDING_NO_GID, FINDING_NO_ROUTE, FINDING_ARP_FLUX, FINDING_GATEWAY_SILENT) },
	{ FINDING_NO_ADDRESS, IDS(FINDING_NO_ROUTE) },
	{ FINDING_BUFFER_EMPTY, IDS(FINDING_BUFFER_SHARED, FINDING_LOSSLESS_DISCARDS) },
	{ FINDING_HEADROOM_SHORT, IDS(FINDING_BUFFER_SHARED, FINDING_LOSSLESS_DISCARDS) },
	{ FINDING_OPTICS_FAILING, IDS(FINDING_LINK_ERRORS) },
	{ FINDING_LINK_ERRORS, IDS(FINDING_RETRANSMISSIONS) },
	{ FINDING_LOSSLESS_DISCARDS, IDS(FINDING_RETRANSMISSIONS) },
	{ FINDING_PAUSE_STORM, IDS(FINDING_PAUSES_WITHOUT_CNP) },
	{ FINDING_BACK_PRESSURE, IDS(FINDING_PAUSES_WITHOUT_CNP) },
};

static const struct finding *counting(const struct finding_list *list, enum finding_id id)
{
	for (size_t i = 0; i < list->count; i++) {
		if (!list->finding[i].accepted && list->finding[i].id == id)
			return &list->finding[i];
	}
	return NULL;
}

static bool is_among(enum finding_id id, const enum finding_id *ids)
{
	while (*ids && *ids != id)
		ids++;
	return *ids;
}

/* A consequence of a consequence is put down to the first cause. */
static void assign_causes(struct finding_list *list, const struct port_view *port)
{
	for (size_t row = 0; row < COUNT_OF(causes); row++) {
		const struct finding *cause = counting(list, causes[row].cause);

		if (!cause || (causes[row].only_if && !causes[row].only_if(port)))
			continue;
		for (struct finding *f = list->finding; f < list->finding + list->count; f++) {
			if (!f->cause && !f->accepted && is_among(f->id, causes[row].consequences))
				f->cause = cause->cause ? cause->cause : cause->id;
		}
	}
}

enum gravity { GRAVITY_ERROR, GRAVITY_WARNING, GRAVITY_ACCEPTED, GRAVITY_COUNT };

/* A cause is as grave as the worst that follows from it. */
static enum gravity gravity_of(const struct finding_list *list, const struct finding *cause)
{
	bool error = cause->severity == LEVEL_ERROR;

	for (size_t i = 0; i < list->count; i++)
		error |= list->finding[i].cause == cause->id &&
			 list->finding[i].severity == LEVEL_ERROR;
	if (cause->accepted)
		return GRAVITY_ACCEPTED;
	return error ? GRAVITY_ERROR : GRAVITY_WARNING;
}

static void append(struct finding_list *list, const struct finding *finding)
{
	list->finding = resize(list->finding, list->count + 1, sizeof(*finding));
	list->finding[list->count++] = *finding;
}

static void append_with_consequences(struct finding_list *sorted, const struct finding_list *all,
				     const struct finding *cause)
{
	append(sorted, cause);
	for (size_t i = 0; i < all->count; i++) {
		if (all->finding[i].cause == cause->id)
			append(sorted, &all->finding[i]);
	}
}

struct finding_list findings_by_cause(const struct port_view *port, msec_t now)
{
	struct finding_list sorted = { 0 };
	struct finding_list all = { 0 };
	struct finding finding;

	for (size_t i = 0; findings_next(port, now, &i, &finding);)
		append(&all, &finding);
	assign_causes(&all, port);
	for (enum gravity gravity = 0; gravity < GRAVITY_COUNT; gravity++) {
		for (size_t i = 0; i < all.count; i++) {
			if (!all.finding[i].cause && gravity_of(&all, &all.finding[i]) == gravity)
				append_with_consequences(&sorted, &all, &all.finding[i]);
		}
	}
	free(all.finding);
	return sorted;
}
