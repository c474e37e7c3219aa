#include "tools/probe/route.h"

#include <arpa/inet.h>
#include <errno.h>
#include <glob.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <unistd.h>

#include "kernel/files.h"

struct bytes address_octets(const union address *address)
{
	if (address->any.sa_family == AF_INET)
		return (struct bytes){ (const uint8_t *)&address->v4.sin_addr, 4 };
	return (struct bytes){ address->v6.sin6_addr.s6_addr, 16 };
}

struct text describe_address(const union address *address)
{
	char text[INET6_ADDRSTRLEN] = "";

	inet_ntop(address->any.sa_family, address_octets(address).data, text, sizeof(text));
	return text_of("%s", text);
}

json_t *report_address(const union address *address)
{
	return address->any.sa_family ? json_string(describe_address(address).s) : json_null();
}

static bool is_unicast(const union address *address)
{
	const struct in6_addr *v6 = &address->v6.sin6_addr;
	uint8_t first = address_octets(address).data[0];

	if (address->any.sa_family == AF_INET)
		return first != 0 && first != IN_LOOPBACKNET && first < 224;
	return first != 0 && !IN6_IS_ADDR_MULTICAST(v6);
}

bool route_parse_destination(struct route *route, const char *text, struct text *problem)
{
	union address *address = &route->destination;

	*address = (union address){ .any.sa_family = strchr(text, ':') ? AF_INET6 : AF_INET };
	if (inet_pton(address->any.sa_family, text, (void *)address_octets(address).data) != 1)
		text_add(problem, "'%s' is not an IPv4 or IPv6 address", text_escaped(text).s);
	else if (!is_unicast(address))
		text_add(problem, "%s is not the unicast address of another host", text);
	return problem->len == 0;
}

struct text interface_below(const char *interface)
{
	struct text below = { 0 };
	glob_t found;

	if (if_nametoindex(interface) &&
	    glob(text_of("/sys/class/net/%s/lower_*", interface).s, 0, NULL, &found) == 0) {
		below = text_of("%s", strrchr(found.gl_pathv[0], '/') + strlen("/lower_"));
		globfree(&found);
	}
	return below;
}

static union address address_from(const struct sockaddr *any)
{
	union address address = { 0 };

	memcpy(&address, any, any->sa_family == AF_INET ? sizeof(address.v4) : sizeof(address.v6));
	return address;
}

static bool is_link_local(const union address *address)
{
	return address->any.sa_family == AF_INET6 && IN6_IS_ADDR_LINKLOCAL(&address->v6.sin6_addr);
}

static bool in_subnet(const struct ifaddrs *own, const union address *other)
{
	union address address = address_from(own->ifa_addr);
	union address mask = address_from(own->ifa_netmask);
	struct bytes octets = address_octets(other);

	for (size_t i = 0; i < octets.len; i++) {
		if ((octets.data[i] ^ address_octets(&address).data[i]) &
		    address_octets(&mask).data[i])
			return false;
	}
	return true;
}

/* The source that the routing table gives. Connecting a UDP socket sends nothing. */
static int ask_kernel(const union address *destination, union address *source)
{
	int fd = socket(destination->any.sa_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	socklen_t len = sizeof(*source);
	int error = 0;

	if (fd < 0)
		return errno;
	if (connect(fd, &destination->any, sizeof(*destination)) < 0 ||
	    getsockname(fd, &source->any, &len) < 0)
		error = errno;
	close(fd);
	return error;
}

enum fitness { UNFIT, ON_PORT, ROUTED, IN_SUBNET };

static enum fitness fitness_of(const struct ifaddrs *own, const struct route *route,
			       const union address *routed)
{
	union address address = address_from(own->ifa_addr);

	if (!(own->ifa_flags & IFF_UP) ||
	    is_link_local(&address) != is_link_local(&route->destination))
		return UNFIT;
	if (in_subnet(own, &route->destination))
		return IN_SUBNET;
	return bytes_equal(address_octets(&address), address_octets(routed)) ? ROUTED : ON_PORT;
}

struct choice {
	enum fitness fitness;
	bool ambiguous, is_own;
};

static void consider(const struct ifaddrs *own, const char *port, const union address *routed,
		     struct route *route, struct choice *choice)
{
	union address address = address_from(own->ifa_addr);
	/* An IPv4 address may have a label, as in "eth0:1". */
	struct text name = text_of("%.*s", (int)strcspn(own->ifa_name, ":"), own->ifa_name);
	enum fitness fitness =
		interface_rests_on(name.s, port) ? fitness_of(own, route, routed) : UNFIT;

	choice->is_own |=
		bytes_equal(address_octets(&address), address_octets(&route->destination));
	if (fitness == ON_PORT && choice->fitness == ON_PORT)
		choice->ambiguous |= strcmp(name.s, route->interface.s) != 0 &&
				     strcmp(port, route->interface.s) != 0;
	if (fitness <= choice->fitness)
		return;
	*choice = (struct choice){ fitness, false, choice->is_own };
	route->source = address;
	route->interface = name;
}

static struct choice choose(struct route *route, const char *port, const union address *routed)
{
	struct choice choice = { UNFIT };
	struct ifaddrs *all = NULL;

	getifaddrs(&all);
	for (const struct ifaddrs *own = all; own; own = own->ifa_next) {
		if (own->ifa_addr && own->ifa_addr->sa_family == route->destination.any.sa_family)
			consider(own, port, routed, route, &choice);
	}
	freeifaddrs(all);
	return choice;
}

bool route_choose_source(struct route *route, const char *port, struct text *problem)
{
	struct text to = describe_address(&route->destination);
	struct text name = text_escaped(port);
	union address routed = { 0 };
	bool broadcast = ask_kernel(&route->destination, &routed) == EACCES;
	struct choice choice =
		if_nametoindex(port) ? choose(route, port, &routed) : (struct choice){ 0 };
	uint64_t mtu = 0;

	if (!if_nametoindex(port))
		text_add(problem, "there is no interface '%s'", name.s);
	else if (choice.is_own || broadcast)
		text_add(problem, "%s is %s; give the address of another host", to.s,
			 broadcast ? "a broadcast address, or prohibited" : "this host's own");
	else if (choice.fitness == UNFIT)
		text_add(problem, "neither %s nor a bond or VLAN on it is up with an IPv%d address",
			 name.s, route->destination.any.sa_family == AF_INET ? 4 : 6);
	else if (choice.ambiguous)
		text_add(problem, "several interfaces on %s could lead to %s; name one, such as %s",
			 name.s, to.s, text_escaped(route->interface.s).s);
	else if (!file_number(text_of("/sys/class/net/%s/mtu", route->interface.s).s, &mtu))
		text_add(problem, "the MTU of %s cannot be read from /sys", name.s);
	route->mtu = (uint32_t)mtu;
	return problem->len == 0;
}
