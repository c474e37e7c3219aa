#include "tools/probe/prober.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "core/protocol/roce.h"
#include "tools/probe/icmp.h"
#include "util/alloc.h"

/* RoCE's source ports start here. Its own destination port never reaches a host's sockets. */
#define SOURCE_PORT_FIRST 49152
#define TRACEROUTE_PORT 33434
/* The base and the extended transport header of an RDMA write, and the checksum. */
#define ROCE_OVERHEAD (12 + 16 + 4)
#define SMALL_PAYLOAD 16
#define SMALL_SIZES 32

#define PACKETS_BASE 32768
#define PACKETS_PER_FLOW 1024
/* Other programs' ICMP must not prolong a wait for ever. */
#define OVERTIME_MAX 1000000

struct sent {
	struct exchange exchange;
	uint16_t udp_length;
};

struct prober {
	struct route route;
	int icmp, udp[FLOWS_MAX];
	uint16_t source_port[FLOWS_MAX];
	size_t flows, sent_count, sent_max;
	struct sent *sent;
	usec_t deadline;
	struct text stopped;
};

usec_t prober_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (usec_t)now.tv_sec * 1000000 + (usec_t)now.tv_nsec / 1000;
}

static bool is_v4(const struct route *route)
{
	return route->destination.any.sa_family == AF_INET;
}

static uint32_t headers_len(const struct route *route)
{
	return (is_v4(route) ? IPV4_HEADER_LEN : IPV6_HEADER_LEN) + UDP_HEADER_LEN;
}

uint32_t probe_large_size(const struct route *route)
{
	return headers_len(route) + ROCE_OVERHEAD + rdma_mtu_for(route->mtu);
}

/* The port is at the same place in both families. */
static union address with_port(union address address, uint16_t port)
{
	address.v4.sin_port = htons(port);
	return address;
}

static bool set_option(const struct prober *p, int fd, int v4_name, int v6_name, int value)
{
	return setsockopt(fd, is_v4(&p->route) ? IPPROTO_IP : IPPROTO_IPV6,
			  is_v4(&p->route) ? v4_name : v6_name, &value, sizeof(value)) == 0;
}

/* The socket stays unconnected, since Linux picks a connected socket's path at random. */
static bool open_flow(struct prober *p, uint32_t *port)
{
	int fd = socket(p->route.source.any.sa_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);

	if (fd < 0)
		return false;
	p->udp[p->flows++] = fd;
	if (setsockopt(fd, SOL_SOCKET, SO_BINDTODEVICE, p->route.interface.s,
		       (socklen_t)p->route.interface.len) < 0 ||
	    !set_option(p, fd, IP_MTU_DISCOVER, IPV6_MTU_DISCOVER, IP_PMTUDISC_PROBE))
		return false;
	for (errno = EADDRINUSE; errno == EADDRINUSE && *port <= UINT16_MAX;) {
		union address source = with_port(p->route.source, (uint16_t)*port);

		p->source_port[p->flows - 1] = (uint16_t)(*port)++;
		if (bind(fd, &source.any, sizeof(source)) == 0)
			return true;
	}
	return false;
}

struct prober *prober_open(const struct route *route, size_t flows, msec_t time_limit,
			   struct text *problem)
{
	struct prober *p = allocate(sizeof(*p));
	uint32_t port = SOURCE_PORT_FIRST;

	p->route = *route;
	p->deadline = prober_now() + time_limit * 1000;
	p->sent_max = PACKETS_BASE + flows * PACKETS_PER_FLOW;
	p->sent = allocate((p->sent_max + 1) * sizeof(*p->sent));
	p->icmp = socket(route->source.any.sa_family, SOCK_RAW | SOCK_CLOEXEC | SOCK_NONBLOCK,
			 is_v4(route) ? IPPROTO_ICMP : IPPROTO_ICMPV6);
	if (p->icmp < 0)
		text_add(problem, "cannot read ICMP: %s",
			 errno == EPERM ? "that needs CAP_NET_RAW, so run it as root"
					: strerror(errno));
	while (!problem->len && p->flows < flows) {
		if (!open_flow(p, &port))
			text_add(problem, "cannot send from %s: %s",
				 describe_address(&route->source).s, strerror(errno));
	}
	if (!problem->len)
		return p;
	prober_close(p);
	return NULL;
}

void prober_close(struct prober *p)
{
	for (size_t i = 0; i < p->flows; i++)
		close(p->udp[i]);
	if (p->icmp >= 0)
		close(p->icmp);
	free(p->sent);
	free(p);
}

static bool may_send(struct prober *p)
{
	if (!p->stopped.len && prober_now() >= p->deadline)
		p->stopped = text_of("its time was up");
	if (!p->stopped.len && p->sent_count == p->sent_max)
		p->stopped = text_of("it had sent all the packets that it may");
	return !p->stopped.len;
}

/* A probe that is not sent gets a slot that stays silent. */
const struct answer *prober_send(struct prober *p, struct probe probe)
{
	uint8_t payload[RDMA_MTU_MAX + ROCE_OVERHEAD] = { 0 };
	struct writer serial = writer_into(payload, sizeof(payload));
	union address to = with_port(p->route.destination, TRACEROUTE_PORT);
	struct sent *sent = &p->sent[p->sent_count];
	size_t len = probe.large ? probe_large_size(&p->route) - headers_len(&p->route)
				 : SMALL_PAYLOAD + p->sent_count % SMALL_SIZES;
	int tos = roce_tos(probe.dscp);
	int fd = p->udp[probe.flow];

	if (!may_send(p))
		return &sent->exchange.answer;
	put_u32(&serial, (uint32_t)p->sent_count++);
	*sent = (struct sent){ { probe }, (uint16_t)(UDP_HEADER_LEN + len) };
	/* IP_TOS also sets the socket's priority, from which a VLAN's map takes the PCP. */
	if (setsockopt(fd, IPPROTO_IP, IP_TOS, &tos, sizeof(tos)) < 0 ||
	    !set_option(p, fd, IP_TOS, IPV6_TCLASS, tos) ||
	    !set_option(p, fd, IP_TTL, IPV6_UNICAST_HOPS, probe.ttl) ||
	    sendto(fd, payload, len, MSG_DONTWAIT, &to.any, sizeof(to)) < 0)
		p->stopped = text_of("sending failed: %s", strerror(errno));
	return &sent->exchange.answer;
}

/* Without the serial number in the payload, it is the last probe of that flow and length. */
static struct sent *quoted_probe(struct prober *p, struct icmp_error *error)
{
	uint32_t serial = take_u32(&error->payload);

	if (error->quoted.destination_port != TRACEROUTE_PORT ||
	    !bytes_equal(error->quoted.destination, address_octets(&p->route.destination)))
		return NULL;
	for (size_t i = p->sent_count; i-- > 0;) {
		if (p->source_port[p->sent[i].exchange.probe.flow] == error->quoted.source_port &&
		    p->sent[i].udp_length == error->quoted.length &&
		    (error->payload.overrun || serial == i))
			return &p->sent[i];
	}
	return NULL;
}

static void receive(struct prober *p)
{
	uint8_t message[256];
	union address from = { 0 };
	socklen_t from_len = sizeof(from);
	ssize_t len = recvfrom(p->icmp, message, sizeof(message), 0, &from.any, &from_len);
	struct icmp_error error;
	struct sent *sent;
	uint8_t ttl;

	if (len <= 0 ||
	    !icmp_decode(from.any.sa_family, (struct bytes){ message, (size_t)len }, &error) ||
	    !(sent = quoted_probe(p, &error)))
		return;
	/* Whatever the far host says, from a closed port or its firewall, it has got the probe. */
	if (error.outcome == OUTCOME_REFUSED &&
	    bytes_equal(address_octets(&from), address_octets(&p->route.destination)))
		error.outcome = OUTCOME_ARRIVED;
	ttl = sent->exchange.probe.ttl;
	sent->exchange.answer = (struct answer){ error.outcome,
						 from,
						 error.quoted.dscp,
						 error.quoted.ecn,
						 (uint8_t)(ttl - smaller(ttl, error.quoted.ttl)),
						 error.mtu };
}

bool prober_receive(struct prober *p, usec_t until)
{
	usec_t now = prober_now();
	usec_t end = p->stopped.len ? now : earlier(until, p->deadline);
	usec_t wait = later(end, now) - now;
	struct timespec timeout = { (time_t)(wait / 1000000), (long)(wait % 1000000 * 1000) };

	if (ppoll(&(struct pollfd){ p->icmp, POLLIN }, 1, &timeout, NULL) <= 0)
		return false;
	receive(p);
	return now < until + OVERTIME_MAX;
}

uint16_t prober_source_port(const struct prober *p, size_t flow)
{
	return p->source_port[flow];
}

size_t prober_sent(const struct prober *p)
{
	return p->sent_count;
}

const struct exchange *prober_exchange(const struct prober *p, size_t index)
{
	return &p->sent[index].exchange;
}

const char *prober_stopped(const struct prober *p)
{
	return p->stopped.s;
}
