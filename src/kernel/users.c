#include "kernel/users.h"

#include <fnmatch.h>
#include <glob.h>
#include <limits.h>
#include <rdma/rdma_netlink.h>
#include <stdlib.h>
#include <unistd.h>

#include "kernel/files.h"
#include "kernel/gids.h"
#include "kernel/rdma.h"
#include "util/hash.h"

/* Each message of a dump walks its table from the start again, so a long one is not asked for. */
#define DUMP_MAX 4096
/* A device's further ports are those of an embedded switch, and not sockets for a cable. */
#define CABLED_PORTS_MAX 4
/* The kernel's RDMA_CM_CONNECT, which no header of its interface has. */
#define CM_CONNECTED 5

/* These keep queue pairs for management or for registering memory, also on an idle device. */
static const char *const housekeepers[] = { "ib_core", "ib_ipoib", "mlx[45]_ib", NULL };
/* These hand a function to a guest, or to a driver in user space. */
static const char *const lenders[] = { "*vfio*", "*pciback", "*uio*", NULL };

struct search {
	const struct device *port; /* the function of the wire that is being searched */
	struct rdma_list rdma;
	glob_t parents; /* the folders in sysfs of the PCI functions that send through the port */
	struct users *users;
	struct u64map listed;	   /* by the fingerprint of a user */
	struct u64map unconnected; /* modules with such a CM id on the device at hand, likewise */
};

static bool is_among(const char *name, const char *const *patterns)
{
	while (*patterns && fnmatch(*patterns, name, 0) != 0)
		patterns++;
	return *patterns;
}

/* False if the set had it already. */
static bool note(struct u64map *set, uint64_t key)
{
	if (u64map_find(set, key))
		return false;
	u64map_insert(set, key, set);
	return true;
}

static void add(struct search *search, enum user_kind kind, uint32_t pid, const char *name)
{
	struct user user = { pid, (uint8_t)kind };

	set_string(user.name, sizeof(user.name), name);
	if (!note(&search->listed, pid ? pid : fingerprint(bytes_of_string(name))))
		return;
	if (search->users->count < USERS_LISTED)
		search->users->user[search->users->count] = user;
	search->users->count++;
}

static void add_failure(struct search *search)
{
	add(search, USER_UNKNOWN, 0, "users that the kernel did not list");
}

static struct text owner_of(struct nlattr *entry)
{
	struct text name;

	attr_string(attr_within(entry, RDMA_NLDEV_ATTR_RES_KERN_NAME), name.s, sizeof(name.s));
	name.len = strlen(name.s);
	return name;
}

/* A file of the process's, as far as it fits. Empty if the process is hidden or gone. */
static struct text process_file(uint32_t pid, const char *file)
{
	struct text text = { 0 };
	struct writer content = writer_into((uint8_t *)text.s, sizeof(text.s) - 1);

	file_read(text_of("/proc/%u/%s", pid, file).s, &content);
	text.len = content.len;
	return text;
}

/* The kernel names the thread that opened the device. A process's name may hold newlines. */
static void take_context(struct search *search, struct nlattr *entry)
{
	uint32_t pid = attr_u32(attr_within(entry, RDMA_NLDEV_ATTR_RES_PID));
	struct text status = process_file(pid, "status");
	const char *group = strstr(status.s, "\nTgid:");
	struct text name;

	if (group)
		pid = (uint32_t)strtoul(group + strlen("\nTgid:"), NULL, 10);
	name = process_file(pid, "comm");
	name.s[name.len ? name.len - 1 : 0] = '\0';
	add(search, USER_PROCESS, pid, name.s);
}

static void take_cm_id(struct search *search, struct nlattr *entry)
{
	struct text module = owner_of(entry);
	uint8_t state = CM_CONNECTED;

	attr_copy(attr_within(entry, RDMA_NLDEV_ATTR_RES_STATE), &state, 1);
	if (module.len && state == CM_CONNECTED)
		add(search, USER_KERNEL, 0, module.s);
	else if (module.len)
		note(&search->unconnected, fingerprint(bytes_of_string(module.s)));
}

/*
 * Every queue pair belongs to a protection domain, which names its module. That shows the modules
 * that do without rdma_cm, such as smc, and the others where their CM ids are too many to list.
 */
static void take_domain(struct search *search, struct nlattr *entry)
{
	struct text module = owner_of(entry);
	uint64_t objects = 1;

	attr_copy(attr_within(entry, RDMA_NLDEV_ATTR_RES_USECNT), &objects, sizeof(objects));
	if (module.len && objects && !is_among(module.s, housekeepers) &&
	    !u64map_find(&search->unconnected, fingerprint(bytes_of_string(module.s))))
		add(search, USER_KERNEL, 0, module.s);
}

/* CM ids come before domains, since they tell which modules only listen. */
static const struct resource {
	const char *name;
	unsigned command;
	int table;
	void (*take)(struct search *search, struct nlattr *entry);
	bool needed; /* without its list, a user could be missed */
} resources[] = {
	{ "ctx", RDMA_NLDEV_CMD_RES_CTX_GET, RDMA_NLDEV_ATTR_RES_CTX, take_context, true },
	{ "cm_id", RDMA_NLDEV_CMD_RES_CM_ID_GET, RDMA_NLDEV_ATTR_RES_CM_ID, take_cm_id, false },
	{ "pd", RDMA_NLDEV_CMD_RES_PD_GET, RDMA_NLDEV_ATTR_RES_PD, take_domain, true },
};

static void on_counts(void *context, struct nlmsghdr *reply)
{
	struct nlattr *summary = nlmsg_find_attr(reply, 0, RDMA_NLDEV_ATTR_RES_SUMMARY);
	uint64_t *counts = context;
	struct nlattr *entry;
	int left;

	if (!summary)
		return;
	nla_for_each_nested(entry, summary, left) {
		struct nlattr *name = attr_within(entry, RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_NAME);

		for (size_t r = 0; name && r < COUNT_OF(resources); r++) {
			if (nla_strcmp(name, resources[r].name) == 0)
				attr_copy(
					attr_within(entry, RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_CURR),
					&counts[r], sizeof(counts[r]));
		}
	}
}

struct dump {
	struct search *search;
	const struct resource *resource;
};

static void on_entries(void *context, struct nlmsghdr *reply)
{
	const struct dump *dump = context;
	struct nlattr *table = nlmsg_find_attr(reply, 0, dump->resource->table);
	struct nlattr *entry;
	int left;

	if (!table)
		return;
	nla_for_each_nested(entry, table, left)
		dump->resource->take(dump->search, entry);
}

static bool list_resource(struct dump dump, const struct rdma_device *device, uint64_t count)
{
	if (count == 0 || count > DUMP_MAX)
		return count == 0;
	return !netlink_request(dump.search->rdma.sock,
				rdma_request(dump.resource->command, NLM_F_DUMP, device),
				on_entries, &dump);
}

static void ask_device(struct search *search, const struct rdma_device *device)
{
	uint64_t counts[COUNT_OF(resources)] = { 0 };

	if (netlink_request(search->rdma.sock, rdma_request(RDMA_NLDEV_CMD_RES_GET, 0, device),
			    on_counts, counts))
		add_failure(search);
	for (size_t r = 0; r < COUNT_OF(resources); r++) {
		if (!list_resource((struct dump){ search, &resources[r] }, device, counts[r]) &&
		    resources[r].needed)
			add_failure(search);
	}
	u64map_clear(&search->unconnected);
}

static bool is_parent(const struct search *search, uint32_t identity)
{
	for (size_t i = 0; identity && i < search->parents.gl_pathc; i++) {
		if (file_identity(search->parents.gl_pathv[i]) == identity)
			return true;
	}
	return false;
}

static bool sends_through_port(const struct search *search, const char *interface)
{
	struct text folder = text_of("/sys/class/net/%s/device", interface);

	return is_parent(search, file_identity(folder.s)) ||
	       is_parent(search, file_identity(text_of("%s/physfn", folder.s).s)) ||
	       interface_rests_on(interface, search->port->name);
}

/* A device that does not answer here is another NIC's or is gone, and must not hold this port. */
static bool names_port(struct search *search, const struct rdma_device *device)
{
	for (uint32_t port = 1; port <= smaller(device->port_count, CABLED_PORTS_MAX); port++) {
		struct device netdev = { .sock = search->port->sock };

		if (!rdma_netdev(&search->rdma, device, port, &netdev.index) &&
		    !device_look_up(&netdev) && sends_through_port(search, netdev.name))
			return true;
	}
	return false;
}

/*
 * Asking a device for its interface costs firmware commands, so sysfs decides for the functions,
 * which may be hundreds. A subfunction's device lies one folder below its PCI function.
 */
static bool crosses_port(struct search *search, const struct rdma_device *device)
{
	struct text folder = text_of(RDMA_CLASS "/%s/device", device->name);
	uint32_t physfn = file_identity(text_of("%s/physfn", folder.s).s);

	if (physfn)
		return is_parent(search, physfn) || is_parent(search, file_identity(folder.s));
	if (file_exists(text_of("%s/sfnum", folder.s).s))
		return is_parent(search, file_identity(text_of("%s/..", folder.s).s));
	return is_parent(search, file_identity(folder.s)) || names_port(search, device);
}

/* sysfs keeps the folder of a device that has moved to another namespace, and shows it empty. */
static bool hides_device(const char *parent)
{
	struct text folder = text_of("%s/infiniband", parent);

	return file_exists(folder.s) && !folder_entry(folder.s).len;
}

static bool is_lent(const char *function)
{
	char driver[PATH_MAX] = "";

	return readlink(text_of("%s/driver", function).s, driver, sizeof(driver) - 1) > 0 &&
	       is_among(basename(driver), lenders);
}

static void add_hidden(struct search *search, const char *parent)
{
	if (hides_device(parent))
		add(search, USER_UNKNOWN, 0, "an RDMA device in another namespace");
	for (unsigned n = 0; n < UINT16_MAX; n++) {
		struct text function = text_of("%s/virtfn%u", parent, n);

		if (!file_exists(function.s))
			return;
		if (is_lent(function.s))
			add(search, USER_UNKNOWN, 0, text_of("function %u in a guest", n).s);
		else if (hides_device(function.s))
			add(search, USER_UNKNOWN, 0,
			    text_of("function %u in another namespace", n).s);
	}
}

/*
 * Under hardware LAG one member has the RDMA device for all, and any member's functions send
 * through any port. Members that each have a device of their own share nothing.
 */
static void find_parents(const struct device *port, glob_t *parents)
{
	struct text folder = text_of("/sys/class/net/%s", port->name);

	if (port->bond) {
		glob(text_of("%s/master/lower_*/device", folder.s).s, 0, NULL, parents);
		for (size_t i = 0; i < parents->gl_pathc; i++) {
			if (!file_exists(text_of("%s/infiniband", parents->gl_pathv[i]).s))
				return;
		}
		globfree(parents);
	}
	glob(text_of("%s/device", folder.s).s, GLOB_NOCHECK, NULL, parents);
}

static void search_function(struct search *search, struct device *port)
{
	search->port = port;
	if (device_look_up(port))
		add_failure(search);
	find_parents(port, &search->parents);
	for (size_t i = 0; i < search->rdma.count; i++) {
		if (crosses_port(search, &search->rdma.devices[i]))
			ask_device(search, &search->rdma.devices[i]);
	}
	for (size_t i = 0; i < search->parents.gl_pathc; i++)
		add_hidden(search, search->parents.gl_pathv[i]);
	globfree(&search->parents);
}

/* A mate is searched as if it were in a bond, which finds nothing more if it is not. */
void users_find(struct device *port, struct users *users)
{
	struct search search = { .users = users };
	struct device mate = { port->sock, .bond = 1 };

	if (rdma_list_open(&search.rdma))
		add_failure(&search);
	search_function(&search, port);
	for (size_t i = 0; i < port->mate_count; i++) {
		mate.index = port->mate[i];
		search_function(&search, &mate);
	}
	u64map_clear(&search.listed);
	rdma_list_close(&search.rdma);
}
