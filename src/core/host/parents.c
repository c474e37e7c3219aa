/* A VF has no DCB of its own: its traffic is as lossless as its physical port makes it. */
#include "core/findings/qos_path.h"
#include "core/findings/status.h"
#include "core/host/host.h"

static void describe_parent(const struct port *port, struct parent_port *parent)
{
	const struct port_view view = port_view(port);
	struct roce roce = port_roce(&view);

	memcpy(parent->name, view.self.link->name, sizeof(parent->name));
	parent->shows_pfc = port_shows_pfc(&view);
	parent->priority = roce.priority;
	parent->dscp = roce.dscp;
	parent->cnp_priority = roce.cnp_priority;
	for (uint8_t dscp = 0; dscp < DSCP_COUNT; dscp++)
		parent->lossless_dscps |= (uint64_t)port_dscp_lossless(&view, dscp) << dscp;
}

struct parent_port host_parent_of(const struct host *host, const struct link_info *function)
{
	struct parent_port parent = { .told = true };

	for (size_t i = 0; !parent.name[0] && i < host->ports.count; i++) {
		const struct host_port *member = host->ports.slot[i].value;

		if (link_is_vf_of(function, port_link(member->port)) ||
		    function->leader == port_link(member->port)->index)
			describe_parent(member->port, &parent);
	}
	return parent;
}

static bool same_parent(const struct parent_port *a, const struct parent_port *b)
{
	return a->told == b->told && strcmp(a->name, b->name) == 0 &&
	       a->shows_pfc == b->shows_pfc && a->lossless_dscps == b->lossless_dscps &&
	       a->priority == b->priority && a->dscp == b->dscp &&
	       a->cnp_priority == b->cnp_priority;
}

void host_share_parents(struct host *host, parent_news *tell)
{
	for (size_t i = 0; i < host->ports.count; i++) {
		const struct host_port *member = host->ports.slot[i].value;
		struct parent_port parent;

		if (!link_has_parent(port_link(member->port)))
			continue;
		parent = host_parent_of(host, port_link(member->port));
		if (!same_parent(&parent, port_view(member->port).self.parent))
			tell(member->owner, &parent);
	}
}
