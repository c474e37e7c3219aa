#include "kernel/gateways.h"

#include <arpa/inet.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/rtnetlink.h>
#include <unistd.h>

/* The kernel's three rounds of questions, and time for a switch port to start forwarding. */
#define PATIENCE SECONDS(10)
/* How long a failure counts if nobody asks again. */
#define FAILURE_LIFE SECONDS(30)
/* NDA_FLAGS_EXT, which came with Linux 5.16. Each of its flags gives the entry another keeper. */
#define EXTENDED_FLAGS 15

#define STATES_SET (NUD_PERMANENT | NUD_NOARP)
#define STATES_USABLE (STATES_SET | NUD_REACHABLE | NUD_STALE | NUD_DELAY | NUD_PROBE)

struct entry {
	unsigned error; /* ENOENT if there is none */
	uint16_t state;
	bool kept; /* by the operator or another program */
	msec_t age;
};

static void on_entry(void *context, struct nlmsghdr *message)
{
	const struct ndmsg *header = nlmsg_data(message);
	struct nda_cacheinfo times = { 0 };
	struct entry *entry = context;

	if (!nlmsg_valid_hdr(message, sizeof(*header)))
		return;
	attr_copy(nlmsg_find_attr(message, sizeof(*header), NDA_CACHEINFO), &times, sizeof(times));
	entry->state = header->ndm_state;
	entry->kept = header->ndm_state & STATES_SET || header->ndm_flags & NTF_EXT_LEARNED ||
		      attr_u32(nlmsg_find_attr(message, sizeof(*header), EXTENDED_FLAGS));
	entry->age = SECONDS((msec_t)times.ndm_updated) / sysconf(_SC_CLK_TCK);
}

static struct nl_msg *request_about(const struct lookup *way, int type, int flags, uint8_t action)
{
	struct ndmsg header = { .ndm_family = prefix_is_ipv4(&way->gateway) ? AF_INET : AF_INET6,
				.ndm_ifindex = (int)way->index,
				.ndm_flags = action };
	struct nl_msg *request = netlink_message(type, flags, &header, sizeof(header));

	nla_put(request, NDA_DST, prefix_bits(&way->gateway) / 8, way->gateway.octet);
	return request;
}

static struct entry entry_of(struct nl_sock *sock, const struct lookup *way)
{
	struct entry entry = { 0 };

	entry.error =
		netlink_request(sock, request_about(way, RTM_GETNEIGH, 0, 0), on_entry, &entry);
	return entry;
}

static bool needs_question(struct entry entry)
{
	if (entry.error)
		return entry.error == ENOENT;
	return !entry.kept && (entry.state == NUD_NONE || entry.state & (NUD_STALE | NUD_FAILED));
}

struct rescue {
	const struct lookup *way;
	struct nl_msg *request; /* sets the entry again as somebody has just set it */
};

static void on_rival_event(void *context, struct nlmsghdr *event)
{
	const struct ndmsg *header = nlmsg_data(event);
	struct rescue *rescue = context;
	struct entry entry = { 0 };
	struct prefix address;

	if (!nlmsg_valid_hdr(event, sizeof(*header)) || header->ndm_flags & NTF_PROXY)
		return;
	on_entry(&entry, event);
	address = prefix_of(attr_bytes(nlmsg_find_attr(event, sizeof(*header), NDA_DST)));
	if (!entry.kept || event->nlmsg_type != RTM_NEWNEIGH ||
	    (uint32_t)header->ndm_ifindex != rescue->way->index ||
	    !prefix_same_address(&address, &rescue->way->gateway))
		return;
	nlmsg_free(rescue->request);
	rescue->request =
		netlink_message(RTM_NEWNEIGH, NLM_F_REPLACE, header, (size_t)nlmsg_datalen(event));
}

/*
 * NTF_USE leaves a learned address in use while the kernel asks, but makes a permanent entry an
 * ordinary one. No request is conditional on the state, so an entry that somebody sets between the
 * look and the question is put back from its event.
 */
static bool ask(struct nl_sock *sock, const struct lookup *way)
{
	struct nl_sock *events = netlink_subscribe((const int[]){ RTNLGRP_NEIGH, 0 });
	struct rescue rescue = { way };
	unsigned error = 0;

	if (!events)
		return false;
	if (needs_question(entry_of(sock, way))) {
		error = netlink_request(
			sock, request_about(way, RTM_NEWNEIGH, NLM_F_CREATE, NTF_USE), NULL, NULL);
		netlink_drain(events, on_rival_event, &rescue);
	}
	if (rescue.request)
		netlink_request(sock, rescue.request, NULL, NULL);
	nl_socket_free(events);
	return !error;
}

static enum lookup_outcome outcome_of(struct entry entry)
{
	if (entry.state & STATES_USABLE)
		return LOOKUP_NONE;
	if (entry.state & NUD_INCOMPLETE || (entry.state & NUD_FAILED && entry.age < FAILURE_LIFE))
		return LOOKUP_ASKED;
	return LOOKUP_UNASKED;
}

bool gateways_add(struct gateways *gateways, const struct lookup *way)
{
	for (size_t i = 0; i < gateways->count; i++) {
		const struct lookup *known = &gateways->list[i].way;

		if (known->index == way->index &&
		    prefix_same_address(&known->gateway, &way->gateway))
			return true;
	}
	if (gateways->count == GATEWAYS_MAX)
		return false;
	gateways->list[gateways->count++] = (struct gateway){ *way };
	return true;
}

/*
 * Time decides, and not the mark of a failure: under traffic, the next packet wipes that at once.
 * IPv6 avoids a dead next hop but tries it again each minute, which says nothing of the live one.
 */
static struct lookup weigh(struct gateways *gateways, struct lookup worst, msec_t now)
{
	if (worst.outcome != LOOKUP_ASKED) {
		gateways->unanswered_since = 0;
		gateways->answered = gateways->count && !worst.outcome;
		return worst;
	}
	if (!gateways->unanswered_since)
		gateways->unanswered_since = now;
	if (now >= gateways->unanswered_since + PATIENCE)
		worst.outcome = LOOKUP_SILENT;
	else if (gateways->answered && worst.traits & TRAIT_SPREAD)
		return (struct lookup){ 0 };
	return worst;
}

struct lookup gateways_judge(struct gateways *gateways, struct nl_sock *sock, bool may_ask,
			     msec_t now)
{
	struct lookup worst = { 0 };

	for (size_t i = 0; i < gateways->count; i++) {
		struct gateway *each = &gateways->list[i];
		struct entry entry = entry_of(sock, &each->way);

		if (may_ask && needs_question(entry) && ask(sock, &each->way))
			entry = entry_of(sock, &each->way);
		each->seen = entry.state;
		each->way.outcome = (uint8_t)outcome_of(entry);
		if (each->way.outcome > worst.outcome)
			worst = each->way;
	}
	return weigh(gateways, worst, now);
}

bool gateways_are_steady(const struct gateways *gateways, struct nl_sock *sock)
{
	for (size_t i = 0; i < gateways->count; i++) {
		if (entry_of(sock, &gateways->list[i].way).state != gateways->list[i].seen)
			return false;
	}
	return !gateways->unanswered_since;
}

/* A filter loads numbers in network order. Without it there are only more wake-ups. */
void gateways_mute(struct nl_sock *events)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_H | BPF_ABS, offsetof(struct nlmsghdr, nlmsg_type)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, htons(RTM_NEWNEIGH), 0, 5),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct nlmsghdr, nlmsg_pid)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 0, 0, 3),
		BPF_STMT(BPF_LD | BPF_H | BPF_ABS,
			 NLMSG_HDRLEN + offsetof(struct ndmsg, ndm_state)),
		BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, htons(STATES_SET), 1, 0),
		BPF_STMT(BPF_RET | BPF_K, 0),
		BPF_STMT(BPF_RET | BPF_K, UINT32_MAX),
	};
	struct sock_fprog program = { COUNT_OF(code), code };

	setsockopt(nl_socket_get_fd(events), SOL_SOCKET, SO_ATTACH_FILTER, &program,
		   sizeof(program));
}
