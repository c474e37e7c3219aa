/* Which findings follow from which, so that an operator reads the cause first and one fix. */
#include <stdlib.h>

#include "core/findings/judging.h"
#include "util/alloc.h"

/* What follows when RoCE's values are not on the NIC. */
#define UNWRITTEN \
	" pfc-mismatch dscp-mismatch roce-lossy ports-disagree pcp-without-vlan headroom-short " \
	"global-pause ecn-off tos-lossy tos-overridden vlan-map-lossy pfc-unreliable "

static bool roce_failed(const struct port_view *port)
{
	item_set failed = 0;

	for_each_item(item)
		failed |= port->reconcile->error[item] ? ITEM_BIT(item) : 0;
	return failed & items_of_roce();
}

static bool mtu_held(const struct port_view *port)
{
	return verdict_held_for(&port->reconcile->verdict, HELD_FOR_FRAME_SIZE) &&
	       !findings_roce_held(port);
}

/* A consequence never stands above its cause here, so there is no circle. The first row wins. */
static const struct {
	const char *cause, *consequences;
	bool (*only_if)(const struct port_view *port);
} causes[] = {
	{ "link-flapping", " link-down peer-silent nothing-received " },
	{ "link-down", " peer-silent wrong-peer rdma-inactive no-gid no-address " },
	{ "frames-discarded", " wrong-peer peer-silent " },
	{ "nothing-received", " wrong-peer " },
	{ "wrong-peer", UNWRITTEN "offer-refused peer-without-dcbx dialect-mismatch mtu-mismatch "
				  "link-slow change-pending " },
	{ "firmware-agent", UNWRITTEN },
	{ "iwarp-device", " no-address " },
	{ "mtu-mismatch", " change-pending mtu-small ", mtu_held },
	{ "offer-refused", UNWRITTEN "roce-no-bandwidth " },
	{ "policy-unfit", UNWRITTEN },
	{ "write-failed", UNWRITTEN "nic-drift ", roce_failed },
	{ "bounces-stopped", UNWRITTEN "change-pending writes-limited ", findings_roce_held },
	{ "change-pending", UNWRITTEN, findings_roce_held },
	{ "writes-limited", UNWRITTEN },
	{ "several-peers", " pfc-mismatch dscp-mismatch " },
	{ "cee-unacknowledged", " pfc-mismatch dscp-mismatch " },
	{ "pfc-mismatch",
	  " dscp-mismatch roce-lossy ports-disagree lossy-pauses lossless-discards " },
	{ "roce-lossy", " tos-lossy ports-disagree " },
	{ "rdma-inactive", " no-gid " },
	{ "headroom-short", " lossless-discards " },
	{ "link-errors", " retransmissions " },
	{ "lossless-discards", " retransmissions " },
	{ "pause-storm", " pauses-without-cnp " },
	{ "back-pressure", " pauses-without-cnp " },
};

static const struct finding *counting(const struct finding_list *list, const char *id)
{
	for (size_t i = 0; i < list->count; i++) {
		if (!list->finding[i].accepted && strcmp(list->finding[i].id, id) == 0)
			return &list->finding[i];
	}
	return NULL;
}

/* A consequence of a consequence is put down to the first cause. */
static void assign_causes(struct finding_list *list, const struct port_view *port)
{
	for (size_t row = 0; row < COUNT_OF(causes); row++) {
		const struct finding *cause = counting(list, causes[row].cause);

		if (!cause || (causes[row].only_if && !causes[row].only_if(port)))
			continue;
		for (struct finding *f = list->finding; f < list->finding + list->count; f++) {
			if (!f->cause && !f->accepted &&
			    strstr(causes[row].consequences, text_of(" %s ", f->id).s))
				f->cause = cause->cause ? cause->cause : cause->id;
		}
	}
}

static bool belongs_to(const struct finding *finding, const struct finding *cause)
{
	return finding->cause && strcmp(finding->cause, cause->id) == 0;
}

enum gravity { GRAVITY_ERROR, GRAVITY_WARNING, GRAVITY_ACCEPTED, GRAVITY_COUNT };

/* A cause is as grave as the worst that follows from it. */
static enum gravity gravity_of(const struct finding_list *list, const struct finding *cause)
{
	bool error = cause->severity == LEVEL_ERROR;

	for (size_t i = 0; i < list->count; i++)
		error |= belongs_to(&list->finding[i], cause) &&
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
		if (belongs_to(&all->finding[i], cause))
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
