/* Which hosts lack a port that most have, or have one that most lack. */
#include <stdlib.h>

#include "tools/compare/comparison.h"
#include "util/alloc.h"

static const struct subject missing = { "missing-port", "the port is", true };
static const struct subject extra = { "extra-port", "the port is", true };
static const struct subject number = { "port-count", "number of ports", true };

static void add(struct comparison *c, struct fleet_host *host, struct oddity oddity)
{
	host->differs = true;
	oddity.host = host;
	comparison_add_oddity(c, oddity);
}

/* How many ports of the group more than half of the hosts have at least, and how many have so. */
static size_t usual_count(const struct fleet *fleet, struct ports group, size_t *hosts)
{
	size_t *having = allocate((group.count + 1) * sizeof(*having));
	size_t usual = group.count;

	for (struct ports rest = group; rest.count > 0;)
		having[ports_take_host(&rest, rest.at[0]->host).count]++;
	for (*hosts = having[usual]; usual > 0 && 2 * *hosts <= fleet->host_count;)
		*hosts += having[--usual];
	free(having);
	return usual;
}

/* `lacking` is by host, and is counted down for each port that gets a name here. */
static void name_missing(struct comparison *c, struct ports named, size_t *lacking)
{
	struct ports rest = named;

	for (size_t i = 0; i < c->fleet->host_count; i++) {
		if (ports_take_host(&rest, c->fleet->hosts[i]).count || !lacking[i])
			continue;
		lacking[i]--;
		add(c, c->fleet->hosts[i],
		    (struct oddity){ missing, .name = named.at[0]->name,
				     .group = named.at[0]->group, .value = "missing",
				     .usual = "present", .others = named.count });
	}
}

/* A host that has enough ports under other names lacks none. */
static void find_missing(struct comparison *c, struct ports group, size_t usual, size_t others)
{
	struct fleet *fleet = c->fleet;
	size_t *lacking = allocate(fleet->host_count * sizeof(*lacking));
	struct ports by_name = ports_sorted(group, PORT_KEY(name));
	struct ports rest = group;

	for (size_t i = 0; i < fleet->host_count; i++)
		lacking[i] = usual - smaller(usual, ports_take_host(&rest, fleet->hosts[i]).count);
	rest = by_name;
	for (struct ports named; ports_take_run(&rest, PORT_KEY(name), &named);) {
		if (2 * named.count > fleet->host_count)
			name_missing(c, named, lacking);
	}
	rest = group;
	for (size_t i = 0; i < fleet->host_count; i++) {
		size_t has = ports_take_host(&rest, fleet->hosts[i]).count;

		if (lacking[i])
			add(c, fleet->hosts[i],
			    (struct oddity){ number, .name = group.at[0]->group,
					     .group = group.at[0]->group,
					     .value = fleet_word(fleet, describe_count(has).s),
					     .usual = fleet_word(fleet, describe_count(usual).s),
					     .others = others });
	}
	free(by_name.at);
	free(lacking);
}

static void find_extra(struct comparison *c, struct ports group, size_t usual)
{
	struct ports by_name = ports_sorted(group, PORT_KEY(name));

	for (struct ports rest = group; rest.count > 0;) {
		struct fleet_port **own = rest.at;
		size_t count = ports_take_host(&rest, own[0]->host).count;

		for (size_t i = count, left = count; i-- > 0 && left > usual;) {
			size_t having = ports_find_run(by_name, PORT_KEY(name), own[i]->name).count;

			if (2 * having > c->fleet->host_count)
				continue;
			left--;
			add(c, own[i]->host,
			    (struct oddity){ extra, .port = own[i], .value = "present",
					     .usual = "absent",
					     .others = c->fleet->host_count - having });
		}
	}
	free(by_name.at);
}

void compare_census(struct comparison *c, struct ports group)
{
	size_t others;
	size_t usual = usual_count(c->fleet, group, &others);

	if (usual > 0)
		find_missing(c, group, usual, others);
	find_extra(c, group, usual);
}
