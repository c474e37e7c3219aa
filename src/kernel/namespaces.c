#include "kernel/namespaces.h"

#include <fcntl.h>
#include <glob.h>
#include <linux/net_namespace.h>
#include <linux/rtnetlink.h>
#include <stdlib.h>
#include <unistd.h>

#include "kernel/links.h"
#include "util/alloc.h"

struct visit {
	uint32_t own;
	netlink_handler *handle;
	void *context;
};

static struct nl_msg *request_for(int type, int flags)
{
	return netlink_message(type, flags, &(struct rtgenmsg){ AF_UNSPEC },
			       sizeof(struct rtgenmsg));
}

/* The kernel refuses if the namespace has one already. */
static void give_id(struct nl_sock *sock, int attribute, int value)
{
	struct nl_msg *request = request_for(RTM_NEWNSID, 0);

	nla_put_s32(request, attribute, value);
	nla_put_s32(request, NETNSA_NSID, NETNSA_NSID_NOT_ASSIGNED);
	netlink_request(sock, request, NULL, NULL);
}

static void give_ids_to_named(struct nl_sock *sock)
{
	glob_t named;

	if (glob("/run/netns/*", 0, NULL, &named) != 0)
		return;
	for (size_t i = 0; i < named.gl_pathc; i++) {
		int fd = open(named.gl_pathv[i], O_RDONLY | O_CLOEXEC | O_NONBLOCK);

		if (fd >= 0) {
			give_id(sock, NETNSA_FD, fd);
			close(fd);
		}
	}
	globfree(&named);
}

static void on_id(void *context, struct nlmsghdr *reply)
{
	struct namespace_ids *ids = context;

	ids->id = grow(ids->id, ids->count, sizeof(*ids->id));
	ids->id[ids->count++] =
		attr_u32(nlmsg_find_attr(reply, sizeof(struct rtgenmsg), NETNSA_NSID));
}

static void on_own_id(void *id, struct nlmsghdr *reply)
{
	attr_copy(nlmsg_find_attr(reply, sizeof(struct rtgenmsg), NETNSA_NSID), id,
		  sizeof(uint32_t));
}

/* The kernel names the namespace of a link's lower device by its id here, even if it is ours. */
static uint32_t own_id(struct nl_sock *sock)
{
	struct nl_msg *request = request_for(RTM_GETNSID, 0);
	uint32_t id = UINT32_MAX;

	give_id(sock, NETNSA_PID, getpid());
	nla_put_s32(request, NETNSA_PID, getpid());
	netlink_request(sock, request, on_own_id, &id);
	return id;
}

static void on_link(void *context, struct nlmsghdr *reply)
{
	const struct nlattr *home = link_attr(reply, IFLA_LINK_NETNSID);
	const struct visit *visit = context;

	if (home && attr_u32(home) == visit->own)
		visit->handle(visit->context, reply);
}

struct namespace_ids namespaces_others(struct nl_sock *sock)
{
	struct namespace_ids ids = { 0 };
	uint32_t own;

	give_ids_to_named(sock);
	netlink_request(sock, request_for(RTM_GETNSID, NLM_F_DUMP), on_id, &ids);
	own = ids.count > 0 ? own_id(sock) : 0;
	for (size_t i = ids.count; i-- > 0;) {
		if (ids.id[i] == own)
			ids.id[i] = ids.id[--ids.count];
	}
	return ids;
}

void namespaces_visit_links(struct nl_sock *sock, netlink_handler *handle, void *context)
{
	struct namespace_ids others = namespaces_others(sock);
	struct visit visit = { others.count > 0 ? own_id(sock) : 0, handle, context };

	for (size_t i = 0; i < others.count; i++)
		links_request_where(sock, IFLA_TARGET_NETNSID, others.id[i], on_link, &visit);
	free(others.id);
}
