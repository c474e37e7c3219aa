/*
 * Doing what the engine asks. The engine parses frames and may have been taken
 * over, so each request is checked against the command line, the policy and the ranges of values.
 */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/model/ranges.h"
#include "dcbxd/privileged/nic_process.h"
#include "kernel/clock.h"
#include "kernel/files.h"
#include "kernel/packet.h"
#include "kernel/survey.h"
#include "kernel/whereabouts.h"
#include "record/history_file.h"
#include "util/alloc.h"

#define FUNCTIONS_AGE_MAX SECONDS(50)

static enum access access_to(struct nic_process *np, const struct link_info *link)
{
	struct device bond;
	struct port_query query = nic_query(np, link, &bond);

	return policy_opener_access(np->opener, &query);
}

static void report_attached(struct nic_process *np, struct attachment *attachment)
{
	struct message reply = message_about(MESSAGE_ATTACHED, attachment);

	/* If this fails the values stay unknown until the next read. */
	nic_read_and_keep(np, attachment, &reply.state);
	state_store_load(np, &attachment->state_name, &reply);
	channel_send(np->channel, &reply, attachment->packet_fd);
	state_store_unload(&reply);
	message_clear(&reply);
}

static int open_if_permitted(struct nic_process *np, uint32_t index, struct link_info *link)
{
	unsigned error = watch_refresh(np, index, link);

	if (error)
		return -(int)error;
	return access_to(np, link) == ACCESS_NONE ? -EACCES : packet_open(index);
}

static void attach(struct nic_process *np, const struct message *request)
{
	struct attachment *attachment;
	struct link_info link;
	int fd = open_if_permitted(np, request->index, &link);

	if (fd < 0) {
		nic_tell(np, (struct message){ .type = MESSAGE_ATTACHED,
					       .index = request->index,
					       .serial = request->serial,
					       .error = (uint16_t)-fd });
		return;
	}
	attachment = allocate(sizeof(*attachment));
	*attachment = (struct attachment){
		.link = link,
		.state_name = state_store_name(np, &link),
		.nic = link_has_nic(&link) ? allocate(sizeof(struct attached_nic)) : NULL,
		.follows = request->follows,
		.unread = ALL_PARTS,
		.serial = request->serial,
		.packet_fd = fd,
	};
	if (attachment->nic)
		former_open(&attachment->nic->memory.former,
			    state_store_path(np, &attachment->state_name, "former").s);
	u64map_insert(&np->attachments, link.index, attachment);
	report_attached(np, attachment);
	route_watch_attached(np, attachment);
}

void attachment_free(struct attachment *attachment)
{
	struct attached_nic *nic = attachment->nic;

	if (nic) {
		statistics_layout_clear(&nic->statistics);
		nic_memory_clear(&nic->memory);
		lost_routes_clear(&nic->lost);
	}
	free(nic);
	free(attachment);
}

static void detach(struct nic_process *np, struct attachment *attachment,
		   const struct message *request)
{
	/* A NIC comes back under the same address after a driver reload. A veth does not. */
	if (attachment->gone && !link_has_nic(&attachment->link))
		state_store_remove(np, &attachment->state_name);
	u64map_remove(&np->attachments, attachment->link.index);
	close(attachment->packet_fd);
	attachment_free(attachment);
}

/*
 * The engine asks for a reading before each round of writes. Were all functions read for the round
 * that one function's return sets off, each pod would cost more the more functions there are.
 */
static void read_nic(struct nic_process *np, struct attachment *attachment,
		     const struct message *request)
{
	struct link_info link;

	if (attachment->link.bonded) {
		watch_drain(np);
		watch_refresh(np, attachment->link.index, &link);
	}
	attachment->functions_skipped =
		attachment->function_changed &&
		clock_now() < attachment->functions_read_at + FUNCTIONS_AGE_MAX;
	attachment->function_changed = false;
	nic_report_state(np, attachment,
			 ALL_PARTS & ~(attachment->functions_skipped ? PART_FUNCTIONS : 0U));
}

static void refresh(struct nic_process *np, struct attachment *attachment,
		    const struct message *request)
{
	struct link_info link;

	/* A reading shows a lost carrier before its event arrives. */
	watch_refresh(np, attachment->link.index, &link);
	nic_report_as(np, attachment, ALL_PARTS & ~PART_FUNCTIONS, MESSAGE_REFRESHED);
}

static struct survey survey_of(const struct nic_process *np, const struct link_info *link)
{
	struct device device = nic_device(np, link);
	struct survey survey;

	survey_take(&device, &survey);
	survey.link_up = link->up;
	return survey;
}

static struct survey report_survey(struct nic_process *np, const struct attachment *attachment)
{
	struct message reply = message_about(MESSAGE_SURVEY, attachment);

	reply.survey = survey_of(np, &attachment->link);
	nic_tell(np, reply);
	return reply.survey;
}

static void take_survey(struct nic_process *np, struct attachment *attachment,
			const struct message *request)
{
	report_survey(np, attachment);
}

static void count(struct nic_process *np, struct attachment *attachment,
		  const struct message *request)
{
	nic_report_counters(np, attachment, false);
	watch_path(np, attachment, false);
	/* No event tells of keep_addr_on_down, nor of all that happens in a bond or a bridge. */
	if (attachment->nic &&
	    (attachment->nic->state.routes.ipv6_count || attachment->link.master))
		route_watch_check(np, attachment);
}

static void glance(struct nic_process *np, struct attachment *attachment,
		   const struct message *request)
{
	nic_report_counters(np, attachment, true);
}

/* A dry run asks about a policy that is not loaded, so only the command line can limit it. */
static void read_unmanaged(struct nic_process *np, uint32_t index, bool follows)
{
	struct message reply = { .type = MESSAGE_UNMANAGED_STATE, .index = index };
	struct nic_memory memory = { 0 };
	struct link_info link;

	if (!watch_refresh(np, index, &link)) {
		struct device device = nic_device(np, &link);
		struct state_name name = state_store_name(np, &link);
		struct device bond;
		struct port_query query = nic_query(np, &link, &bond);

		device.can_dcb = link.can_dcb && !follows;
		if (selection_permits(np->options, &query)) {
			nic_reach(np, &link, &reply.state);
			nic_read(&device, ALL_PARTS, &memory, &reply.state);
			reply.state.routes = nic_routes(np, &link, &memory);
			reply.survey = survey_of(np, &link);
			state_store_load(np, &name, &reply);
		}
	}
	nic_tell(np, reply);
	nic_memory_clear(&memory);
	state_store_unload(&reply);
	message_clear(&reply);
}

static void save_roster(struct nic_process *np, const struct message *request)
{
	uint16_t before = np->roster.error;

	if (!roster_store_serve(&np->roster, np->options, request) || np->roster.error != before)
		nic_tell(np, (struct message){ MESSAGE_ROSTER_SAVED, .error = np->roster.error });
}

static void keep_event(struct nic_process *np, const struct message *request)
{
	struct path path = options_kept_path(np->options, HISTORY_NAME, HISTORY_ENDING);
	bool durably = request->error != EAGAIN;
	unsigned error;

	if (np->options->observe || request->data.len == 0)
		return;
	error = history_file_append(path.s, request->data, durably);
	if (error == ENOENT && !make_directories(np->options->persist_dir))
		error = history_file_append(path.s, request->data, durably);
	if (error && !np->history_failed)
		log_line(&np->options->log, LEVEL_WARNING,
			 "cannot write the history %s: %s; a restart will lose it",
			 text_escaped(path.s).s, strerror((int)error));
	np->history_failed = error;
}

/* Link events go first, or a port that has just come back would be reported as gone. */
static void seek(struct nic_process *np, struct bytes data)
{
	size_t count = data.len / sizeof(struct sought_port);
	struct sought_port *ports = copy_block(data.data, data.len);

	whereabouts_find(np->requests, ports, count);
	watch_drain(np);
	nic_tell(np,
		 (struct message){ .type = MESSAGE_WHEREABOUTS,
				   .data = { (const uint8_t *)ports, count * sizeof(*ports) } });
	free(ports);
}

static bool engine_is_gone(const struct nic_process *np)
{
	struct pollfd channel = { .fd = np->channel };

	return poll(&channel, 1, 0) > 0 && channel.revents & POLLHUP;
}

/* If the proviso fails, the engine gets the survey before it hears that no write was made. */
static bool check_proviso(struct nic_process *np, struct attachment *attachment,
			  const struct proviso *proviso)
{
	struct survey survey = { 0 };
	struct routes routes = { 0 };

	if (proviso_needs_survey(proviso))
		survey = report_survey(np, attachment);
	if (proviso->effects)
		routes = route_watch_look(np, attachment);
	if (routes_cost(&routes, proviso->effects))
		nic_report_state(np, attachment, 0);
	return proviso_holds(proviso, &survey, &routes);
}

/*
 * Refreshing the link waits for the kernel's lock, which another tool may hold for seconds. Only
 * then is it known whether the engine still wants the write. An orphan makes none: a new daemon may
 * already be at work on the port.
 */
static unsigned check_write(struct nic_process *np, struct attachment *attachment,
			    const struct message *request)
{
	struct link_info link;
	unsigned error = watch_refresh(np, attachment->link.index, &link);

	if (*np->wanted_write != request->ticket || engine_is_gone(np))
		return ERROR_WITHDRAWN;
	if (error)
		return error;
	if (!attachment->nic || access_to(np, &link) != ACCESS_WRITE)
		return EACCES;
	if (!write_in_range(&request->write, &attachment->nic->state))
		return ERANGE;
	return check_proviso(np, attachment, &request->write.proviso) ? 0 : ERROR_WITHDRAWN;
}

/* Link events go out before the answer, so that the engine knows the bounce for our own. */
static void make_write(struct nic_process *np, struct attachment *attachment,
		       const struct message *request, struct write_result *result)
{
	struct device device = nic_device(np, &attachment->link);
	struct link_info link;

	result->error = (uint16_t)check_write(np, attachment, request);
	if (result->error == ERROR_WITHDRAWN)
		return;
	if (!result->error) {
		route_watch_before_write(np, attachment, write_effects(&request->write));
		result->error =
			(uint16_t)nic_write(&device, &request->write, &attachment->nic->memory,
					    &attachment->nic->state);
	}
	attachment->unread |= nic_parts_written(&request->write);
	/* A write to the port itself must not rest on old readings of its functions. */
	if (attachment->functions_skipped && item_at(request->write.item)->via != VIA_FUNCTIONS)
		attachment->unread |= PART_FUNCTIONS;
	memcpy(result->reason, device.reason, sizeof(result->reason));
	watch_drain(np);
	result->read_error = (uint16_t)nic_read_and_keep(np, attachment, &result->state);
	watch_refresh(np, attachment->link.index, &link);
	watch_catch_up(np);
	route_watch_review(np, attachment);
}

/* Every write is answered, since no port gets a turn until then. */
static void answer_write(struct nic_process *np, struct attachment *attachment,
			 const struct message *request)
{
	struct message reply = { MESSAGE_WRITE_DONE, request->index, request->serial,
				 .result.error = ERROR_WITHDRAWN };

	if (attachment)
		make_write(np, attachment, request, &reply.result);
	np->answered_ticket = request->ticket;
	np->wrote_at = clock_now();
	nic_tell(np, reply);
	message_clear(&reply);
}

void nic_handle_request(struct nic_process *np, const struct message *request)
{
	static void (*const handlers[MESSAGE_TYPE_COUNT])(struct nic_process *, struct attachment *,
							  const struct message *) = {
		[MESSAGE_DETACH] = detach,
		[MESSAGE_READ] = read_nic,
		[MESSAGE_SAVE] = state_store_serve,
		[MESSAGE_KEEP] = state_store_serve,
		[MESSAGE_SET_ASIDE] = state_store_serve,
		[MESSAGE_READ_COUNTERS] = count,
		[MESSAGE_GLANCE] = glance,
		[MESSAGE_TAKE_SURVEY] = take_survey,
		[MESSAGE_REFRESH] = refresh,
	};
	struct attachment *any = u64map_find(&np->attachments, request->index);
	struct attachment *attachment = any && any->serial == request->serial ? any : NULL;

	if (request->type == MESSAGE_SYNC)
		nic_tell(np, (struct message){ .type = MESSAGE_SYNC, .serial = request->serial });
	else if (request->type == MESSAGE_ROSTER || request->type == MESSAGE_ROSTER_ASIDE)
		save_roster(np, request);
	else if (request->type == MESSAGE_EVENT)
		keep_event(np, request);
	else if (request->type == MESSAGE_SEEK && request->data.len > 0)
		seek(np, request->data);
	else if (request->type == MESSAGE_READ_UNMANAGED && request->index > 0)
		read_unmanaged(np, request->index, request->follows);
	else if (request->type == MESSAGE_ATTACH && !any && request->index > 0)
		attach(np, request);
	else if (request->type == MESSAGE_WRITE)
		answer_write(np, attachment, request);
	else if (handlers[request->type] && attachment)
		handlers[request->type](np, attachment, request);
}
