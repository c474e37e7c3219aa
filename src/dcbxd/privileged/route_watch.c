/* Keeping the engine told of what a write to each port would cost, and of what one has cost. */
#include <limits.h>
#include <stdio.h>

#include "core/model/describe.h"
#include "dcbxd/privileged/nic_process.h"
#include "kernel/clock.h"
#include "kernel/files.h"
#include "kernel/routes.h"

/* While routes churn, looking at them takes one part of the time in this many. */
#define SHARE_OF_TIME 5
/* No event tells that the operator has deleted a file of lost routes. */
#define REVIEW_INTERVAL_MS 1000

void route_watch_review(struct nic_process *np, struct attachment *attachment)
{
	struct message message = message_about(MESSAGE_LOST_ROUTES, attachment);
	struct lost_routes *lost = attachment->nic ? &attachment->nic->lost : NULL;

	if (!lost || !lost->count || !np->inventory || np->inventory->stale ||
	    !lost_routes_review(lost, np->inventory, clock_now()))
		return;
	message.data = bytes_of_string(lost->line ? lost->line->s : "");
	nic_tell(np, message);
}

void route_watch_attached(struct nic_process *np, struct attachment *attachment)
{
	if (!attachment->nic || np->options->observe)
		return;
	lost_routes_open(&attachment->nic->lost,
			 state_store_path(np, &attachment->state_name, "routes").s, clock_now());
	route_watch_review(np, attachment);
}

static bool differs(struct nic_process *np, const struct attachment *attachment)
{
	struct routes now = nic_routes(np, &attachment->link, &attachment->nic->memory);

	return memcmp(&now, &attachment->nic->state.routes, sizeof(now)) != 0;
}

/* A namespace may have become visible without any event here, so they are searched again. */
struct routes route_watch_look(struct nic_process *np, const struct attachment *attachment)
{
	struct layer *port =
		np->inventory ? stack_layer(&np->inventory->stack, attachment->link.index) : NULL;

	if (port)
		port->hides_unknown = true;
	return nic_routes(np, &attachment->link, &attachment->nic->memory);
}

/* Reading everything again makes the lifetimes and the order in the commands those of now. */
void route_watch_before_write(struct nic_process *np, struct attachment *attachment,
			      unsigned effects)
{
	struct routes routes;
	unsigned error;

	if (!effects || !attachment->nic->lost.path)
		return;
	routes = nic_routes(np, &attachment->link, &attachment->nic->memory);
	if (!routes_cost(&routes, effects))
		return;
	np->inventory->stale = true;
	nic_routes(np, &attachment->link, &attachment->nic->memory);
	make_directories(np->options->state_dir);
	error = lost_routes_expect(&attachment->nic->lost, np->inventory, effects, clock_now());
	if (error)
		log_line(&np->options->log, LEVEL_WARNING,
			 "cannot write %s: %s; a restart will not remember which routes were lost",
			 text_escaped(attachment->nic->lost.path).s, strerror((int)error));
}

/* A lost carrier shows in a reading before its event does, so the link is reported first. */
void route_watch_check(struct nic_process *np, struct attachment *attachment)
{
	struct link_info link;

	if (attachment->nic && differs(np, attachment) &&
	    !watch_refresh(np, attachment->link.index, &link))
		nic_report_state(np, attachment, 0);
}

int route_watch_catch_up(struct nic_process *np)
{
	msec_t start = clock_now();
	bool changed = np->inventory && np->inventory->events &&
		       (np->inventory->changed || np->inventory->stale);
	int timeout = -1;

	if (changed && start < np->routes_due)
		return (int)(np->routes_due - start);
	if (changed) {
		inventory_sync(np->inventory, np->requests);
		np->inventory->changed = false;
	}
	for (size_t i = 0; i < np->attachments.count; i++) {
		struct attachment *attachment = np->attachments.slot[i].value;

		if (!attachment->nic)
			continue;
		if (changed)
			route_watch_check(np, attachment);
		if (changed || lost_routes_due(&attachment->nic->lost))
			route_watch_review(np, attachment);
		timeout = attachment->nic->lost.count ? REVIEW_INTERVAL_MS : timeout;
	}
	if (!changed)
		return timeout;
	np->routes_due = start + SHARE_OF_TIME * (clock_now() - start + 1);
	return np->inventory->changed || np->inventory->stale ? 0 : timeout;
}
