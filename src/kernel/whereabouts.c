#include "kernel/whereabouts.h"

#include <linux/rtnetlink.h>
#include <stdlib.h>

#include "kernel/files.h"
#include "kernel/links.h"
#include "kernel/namespaces.h"
#include "util/alloc.h"

struct search {
	struct sought_port *ports;
	bool *found;
	size_t count, found_count;
	uint32_t namespace; /* that is being read */
};

static void on_link(void *context, struct nlmsghdr *message)
{
	struct search *search = context;
	struct link_info link;

	if (!link_parse(message, &link))
		return;
	for (size_t i = 0; i < search->count; i++) {
		struct sought_port *port = &search->ports[i];

		if (search->found[i] || mac_compare(port->mac, link.mac) != 0 ||
		    !port->has_nic != !link_has_nic(&link))
			continue;
		port->whereabouts = link.up	    ? IS_ELSEWHERE_WITH_CARRIER
				    : link.disabled ? IS_ELSEWHERE
						    : IS_ELSEWHERE_WITHOUT_CARRIER;
		port->namespace = search->namespace;
		search->found[i] = true;
		search->found_count++;
	}
}

static void search_in(struct nl_sock *sock, struct search *search, uint32_t namespace)
{
	search->namespace = namespace;
	links_request_where(sock, IFLA_TARGET_NETNSID, namespace, on_link, search);
}

static void search_everywhere(struct nl_sock *sock, struct search *search)
{
	struct namespace_ids others = namespaces_others(sock);

	for (size_t i = 0; search->found_count < search->count && i < others.count; i++)
		search_in(sock, search, others.id[i]);
	free(others.id);
}

/* A namespace has no id here while it is torn down, nor one that a pod has made for itself. */
static bool is_out_of_sight(const struct sought_port *port)
{
	return port->whereabouts != IS_NOWHERE &&
	       device_place(text_of("%.*s", LINK_BUS_SIZE, port->bus).s) == DEVICE_ELSEWHERE;
}

void whereabouts_find(struct nl_sock *sock, struct sought_port *ports, size_t count)
{
	struct search search = { ports, allocate(count * sizeof(bool)), count };

	for (size_t i = 0; i < count; i++) {
		if (!search.found[i] && ports[i].namespace != NAMESPACE_UNKNOWN)
			search_in(sock, &search, ports[i].namespace);
	}
	if (search.found_count < count)
		search_everywhere(sock, &search);
	for (size_t i = 0; i < count; i++) {
		if (!search.found[i])
			ports[i].whereabouts =
				is_out_of_sight(&ports[i]) ? IS_ELSEWHERE : IS_NOWHERE;
	}
	free(search.found);
}
