/* Findings about the way between a port's addresses and other hosts: routes, ARP and gateways. */
#include "core/findings/judging.h"

/* A fix gives each interface a routing table whose number is this much above its index. */
#define TABLE_BASE 10000

static bool is_judged(const struct port_view *port)
{
	return port->self.nic->reach_known && !port->self.nic->reach_unlinked &&
	       port->self.link->up && findings_meant_for_roce(port);
}

/* "10.0.0.2 on rail0". */
static struct text describe_source(const struct lookup *lookup)
{
	return text_of("%s on %s", describe_host(&lookup->source).s,
		       text_escaped(lookup->interface).s);
}

static struct text describe_destination(const struct lookup *lookup)
{
	const struct prefix *destination = &lookup->destination;

	if (!destination->length)
		return text_of("other subnets");
	return destination->length == prefix_bits(destination) ? describe_host(destination)
							       : describe_network(destination);
}

static bool has_subnet(const struct lookup *lookup)
{
	return lookup->source.length < prefix_bits(&lookup->source);
}

static bool stays_in_subnet(const struct lookup *lookup)
{
	return has_subnet(lookup) && prefix_contains(&lookup->source, &lookup->destination) &&
	       lookup->destination.length >= lookup->source.length;
}

static void add_setting(struct text *settings, const char *interface, const char *setting,
			unsigned value)
{
	/* With slashes, the dot in a VLAN's name is no separator. */
	const char *mark = strchr(interface, '.') ? "/" : ".";
	struct text name =
		text_of("net%sipv4%sconf%s%s%s%s", mark, mark, mark, interface, mark, setting);

	text_add(settings, " %s=%u", finding_word(name.s).s, value);
}

/* The kernel takes the larger of the "all" and the interface's value; rp_filter 2 is loose. */
static struct text settings_for(const struct lookup *fault)
{
	struct text settings = { 0 };

	if (prefix_is_ipv4(&fault->source) && fault->traits & (TRAIT_SHARED | TRAIT_IGNORES))
		text_add(&settings,
			 " net.ipv4.conf.all.arp_ignore=1 net.ipv4.conf.all.arp_announce=2");
	if (fault->traits & TRAIT_IGNORES)
		add_setting(&settings, fault->interface, "arp_ignore", 1);
	if (fault->traits & TRAIT_OTHER_ANSWERS)
		add_setting(&settings, fault->other, "arp_ignore", 1);
	if (fault->traits & TRAIT_STRICT)
		add_setting(&settings, fault->interface, "rp_filter", 2);
	return settings;
}

/* The route for the fix. For one far address, it is the interface's whole route around it. */
static struct text route_for(const struct lookup *fault, const struct nic_state *nic)
{
	const struct lookup *way = nic_way(nic, fault->source.family);
	bool around = way->index == fault->index &&
		      prefix_contains(&way->destination, &fault->destination);
	struct text route = describe_network(around ? &way->destination : &fault->destination);

	if (fault->gateway.family)
		text_add(&route, " via %s%s%s",
			 fault->gateway.family == fault->source.family ? "" : "inet6 ",
			 describe_host(&fault->gateway).s, has_subnet(fault) ? "" : " onlink");
	return route;
}

/* A table of its own, and a rule ahead of all others, overrule whatever sends the packets
 * elsewhere. */
static bool fix_by_rule(struct finding *f, const struct lookup *fault, const struct nic_state *nic)
{
	const char *ip = prefix_is_ipv4(&fault->source) ? "ip" : "ip -6";
	struct text name = finding_word(fault->interface);
	struct text settings = settings_for(fault);
	struct text line = { 0 };
	uint32_t table = TABLE_BASE + fault->index;

	if (fault->traits & TRAIT_NO_ARP)
		text_add(&line, "ip link set dev %s arp on && ", name.s);
	if (settings.len)
		text_add(&line, "sysctl -w%s && ", settings.s);
	if (has_subnet(fault))
		text_add(&line, "%s route replace %s dev %s table %u && ", ip,
			 describe_network(&fault->source).s, name.s, table);
	if (!stays_in_subnet(fault))
		text_add(&line, "%s route replace %s dev %s table %u && ", ip,
			 route_for(fault, nic).s, name.s, table);
	text_add(&line, "%s rule add from %s table %u", ip, describe_host(&fault->source).s, table);
	finding_fix(f, "Route the address by its own interface, and do so wherever the network is "
		       "configured too");
	if (line.len >= TEXT_SIZE - 1)
		return finding_fix(f, ".");
	finding_fix(f, ":");
	return finding_command(f, "%s", line.s);
}

static bool fix_by_route(struct finding *f, const struct lookup *fault, const struct nic_state *nic)
{
	if (stays_in_subnet(fault) || fault->gateway.family || fault->outcome == LOOKUP_FILTERED)
		return fix_by_rule(f, fault, nic);
	finding_fix(f,
		    "Add a route by this port's own gateway. This lists the routes that it has:");
	finding_command(f, "ip%s route show table all dev %s",
			prefix_is_ipv4(&fault->source) ? "" : " -6",
			finding_word(fault->interface).s);
	f->line_kind = LINE_LOOK;
	return true;
}

/* A NIC takes RoCE's packets in by itself, and only soft RoCE gets them from the kernel. */
static bool is_mild(const struct lookup *fault, const struct nic_state *nic)
{
	return fault->outcome == LOOKUP_FILTERED && !nic->soft_roce;
}

static bool tell_route_fault(struct finding *f, const struct nic_state *nic)
{
	const struct lookup *fault = &nic->route_fault;
	struct text source = describe_source(fault);
	struct text destination = describe_destination(fault);

	switch (fault->outcome) {
	case LOOKUP_DOWN:
		text_add(&f->evidence, "The port's address is %s, which has been set down.",
			 source.s);
		finding_fix(f, "Set it up:");
		return finding_command(f, "ip link set dev %s up",
				       finding_word(fault->interface).s);
	case LOOKUP_NO_SOURCE:
		text_add(&f->evidence,
			 "The policy expects it to reach %s, but it has no IPv%c address.",
			 destination.s, prefix_is_ipv4(&fault->destination) ? '4' : '6');
		return finding_fix(f, "Give it one, or correct 'reach' in the policy.");
	case LOOKUP_ASTRAY:
		text_add(&f->evidence, "The kernel routes packets from %s to %s out of %s.",
			 source.s, destination.s, text_escaped(fault->other).s);
		break;
	case LOOKUP_FILTERED:
		text_add(
			&f->evidence,
			"rp_filter drops what comes from %s to %s, as the route back does not lead "
			"out of that interface.%s",
			destination.s, source.s,
			nic->soft_roce ? ""
				       : " RoCE is not affected, since the NIC handles it, but a "
					 "job's TCP is.");
		f->severity = is_mild(fault, nic) ? LEVEL_WARNING : f->severity;
		break;
	default:
		if (prefix_same_address(&fault->source, &fault->destination) && !has_subnet(fault))
			destination = text_of("any other host");
		text_add(&f->evidence, "The kernel has no route from %s to %s.", source.s,
			 destination.s);
	}
	return fix_by_route(f, fault, nic);
}

/* If rails share a subnet, arp-flux and not no-route reports packets that take the wrong one. */
static bool is_of_shared_subnet(const struct lookup *fault)
{
	return fault->traits & TRAIT_SHARED &&
	       (fault->outcome == LOOKUP_ASTRAY || fault->outcome == LOOKUP_FILTERED);
}

static void tell_why_compared(const struct port_view *port, struct finding *f)
{
	text_add(&f->evidence, " The two are compared because they have the same %s.",
		 port->self.policy->role[0] ? "role" : "profile and speed");
	finding_fix(f, "If the ports are meant to differ, give them different roles or 'expect { "
		       "reach }'. ");
}

static bool lacks_siblings_family(const struct port_view *port, struct finding *f)
{
	const struct port_policy *policy = port->self.policy;
	const struct lookup *theirs = &port->sibling->way;
	const struct lookup *own = nic_main_way(port->self.nic);
	char version = prefix_is_ipv4(&theirs->source) ? '4' : '6';

	if (!own->outcome)
		return false;
	/* Without a role or a profile, nothing says that one job would use both ports. */
	if (!policy->role[0] && !policy_manages_roce(policy))
		f->severity = LEVEL_WARNING;
	text_add(&f->evidence,
		 "The port has %s and no IPv%c address, but a job takes IPv%c on %s, so it cannot "
		 "use both ports.",
		 describe_host(&own->source).s, version, version,
		 text_escaped(theirs->interface).s);
	tell_why_compared(port, f);
	return finding_fix(f, "Otherwise give both an address of the same IP version.");
}

/* The sibling's gateway serves this port too if it is in this port's subnet. */
static bool lacks_siblings_route(const struct port_view *port, struct finding *f)
{
	const struct lookup *theirs = &port->sibling->way;
	struct lookup own = *nic_way(port->self.nic, theirs->source.family);

	if (!theirs->outcome || port->self.policy->expect.reach.address[0].family)
		return false;
	if (!own.outcome)
		return lacks_siblings_family(port, f);
	if (!lookup_lacks(&own, theirs))
		return false;
	text_add(&f->evidence, "The kernel has no route from %s to %s, although %s has one.",
		 describe_source(&own).s, describe_destination(theirs).s,
		 text_escaped(theirs->interface).s);
	own.destination = theirs->destination;
	own.outcome = LOOKUP_NO_ROUTE;
	if (prefix_contains(&own.source, &theirs->gateway))
		own.gateway = theirs->gateway;
	tell_why_compared(port, f);
	return fix_by_route(f, &own, port->self.nic);
}

static bool no_route(const struct port_view *port, msec_t now, struct finding *f)
{
	const struct nic_state *nic = port->self.nic;
	bool faulty = nic->route_fault.outcome && nic->route_fault.outcome != LOOKUP_DUPLICATE &&
		      !is_of_shared_subnet(&nic->route_fault);

	if (faulty && !is_mild(&nic->route_fault, nic))
		return tell_route_fault(f, nic);
	return lacks_siblings_route(port, f) || (faulty && tell_route_fault(f, nic));
}

static void tell_arp_fault(struct text *evidence, const struct lookup *fault)
{
	struct text other = text_escaped(fault->other);

	if (fault->outcome == LOOKUP_ANNOUNCED)
		text_add(evidence,
			 "Packets from %s that are not RDMA leave by %s, in the same subnet, whose "
			 "ARP "
			 "requests then draw RoCE to the wrong port.",
			 describe_source(fault).s, other.s);
	else if (fault->outcome == LOOKUP_CONTESTED)
		text_add(evidence,
			 "%s is in one subnet with %s and answers ARP for it too, so RoCE may "
			 "arrive at "
			 "the wrong port.",
			 other.s, describe_source(fault).s);
	else
		text_add(evidence, "%s does not answer ARP for its address %s, as %s.%s%s%s",
			 text_escaped(fault->interface).s, describe_host(&fault->source).s,
			 fault->traits & TRAIT_NO_ARP ? "ARP is turned off on it"
			 : fault->traits & TRAIT_IGNORES
				 ? "its arp_ignore forbids that"
				 : "rp_filter or arp_filter finds that the route "
				   "back does not lead out of it",
			 other.len ? " The neighbours learn it from " : "", other.s,
			 other.len ? "." : "");
}

static bool arp_flux(const struct port_view *port, msec_t now, struct finding *f)
{
	const struct nic_state *nic = port->self.nic;
	struct lookup fault = nic->arp_fault;

	if (!fault.outcome)
		return is_of_shared_subnet(&nic->route_fault) && tell_route_fault(f, nic);
	tell_arp_fault(&f->evidence, &fault);
	if (fault.traits & TRAIT_TWIN)
		return finding_fix(f, "Both have that address. Give each an address of its own.");
	/* The command must also correct the route to far hosts. */
	if (nic->route_fault.outcome == LOOKUP_FILTERED && nic->route_fault.index == fault.index) {
		fault.destination = nic->route_fault.destination;
		fault.gateway = nic->route_fault.gateway;
	}
	return fix_by_rule(f, &fault, nic);
}

static const char *question_for(const struct lookup *way)
{
	return prefix_is_ipv4(&way->gateway) ? "ARP" : "neighbour discovery";
}

/* "The gateway 10.0.0.1 on rail0". */
static struct text describe_gateway(const struct lookup *way)
{
	return text_of("The gateway %s on %s", describe_host(&way->gateway).s,
		       text_escaped(way->interface).s);
}

static bool gateway_silent(const struct port_view *port, msec_t now, struct finding *f)
{
	const struct lookup *way = &port->self.nic->gateway_fault;
	bool blocks = !policy_treats(port->self.policy, f->id, TREAT_IGNORE) &&
		      !policy_treats(port->self.policy, f->id, TREAT_WARN);

	/* Without the finding, the wait for an answer would block a port that the policy lets pass.
	 */
	if (way->outcome < (blocks ? LOOKUP_SILENT : LOOKUP_ASKED))
		return false;
	text_add(&f->evidence, "%s does not answer %s, so no connection from %s to %s can start.",
		 describe_gateway(way).s, question_for(way), describe_host(&way->source).s,
		 describe_destination(way).s);
	return finding_fix(f, "Check the gateway's address in the route, and the VLAN and the "
			      "router interface of the switch port.");
}

static enum proof doubt_gateway(const struct port_view *port, struct text *evidence)
{
	const struct lookup *way = &port->self.nic->gateway_fault;

	if (way->outcome == LOOKUP_UNASKED)
		return proof_says(PROOF_OUT_OF_SIGHT, evidence,
				  "%s may or may not answer. The kernel has not asked it lately, "
				  "and dcbxd %s.",
				  describe_gateway(way).s,
				  policy_read_only(port->self.policy)
					  ? "sends nothing on a port that it observes"
					  : "could not make it ask");
	return proof_says(PROOF_LACKING, evidence, "%s has not answered %s yet.",
			  describe_gateway(way).s, question_for(way));
}

static void tell_way(struct text *evidence, const struct lookup *way)
{
	text_separate(evidence, " ");
	text_add(evidence, "%s reaches ", describe_source(way).s);
	if (!lookup_leads_out(way))
		text_add(evidence, "its subnet, %s, and has no route beyond it.",
			 describe_network(&way->source).s);
	else
		text_add(evidence, "%s%s%s.", describe_destination(way).s,
			 way->gateway.family ? " via " : "", describe_host(&way->gateway).s);
}

enum proof prove_route(const struct port_view *port, msec_t now, struct text *evidence)
{
	const struct far_addresses *expected = &port->self.policy->expect.reach;
	const struct nic_state *nic = port->self.nic;

	if (!nic->reach_known)
		return proof_says(PROOF_OUT_OF_SIGHT, evidence, "The recording has no routes.");
	if (nic->reach_unlinked)
		return proof_says(PROOF_LACKING, evidence,
				  "The routes have not been read since the link came up.");
	if (!nic_main_way(nic)->outcome && !nic->reach_partial)
		return proof_says(
			PROOF_OUT_OF_SIGHT, evidence,
			"The port has no address on this host, and the routes of pods and "
			"guests cannot be seen.");
	if (nic->reach_asked != far_addresses_fingerprint(expected))
		return proof_says(port->self.simulated ? PROOF_OUT_OF_SIGHT : PROOF_LACKING,
				  evidence,
				  "The kernel has not been asked about this policy's 'reach' yet.");
	if (nic->gateway_fault.outcome)
		return doubt_gateway(port, evidence);
	if (nic->reach_partial)
		return proof_says(
			PROOF_OUT_OF_SIGHT, evidence,
			"The port has addresses whose routes dcbxd does not check: secondary, "
			"temporary or deprecated ones, or more than it lists.");
	if (nic->reach_asked)
		return proof_says(PROOF_SEEN, evidence, "The port has a route of its own to %s.",
				  describe_far_addresses(expected).s);
	if (nic->way_ipv4.outcome)
		tell_way(evidence, &nic->way_ipv4);
	if (nic->way_ipv6.outcome)
		tell_way(evidence, &nic->way_ipv6);
	return PROOF_SEEN;
}

static const struct finding_rule rules[] = {
	{ FINDING_NO_ROUTE, LEVEL_ERROR, CHAIN_ROUTE, no_route },
	{ FINDING_ARP_FLUX, LEVEL_ERROR, CHAIN_ROUTE, arp_flux },
	{ FINDING_GATEWAY_SILENT, LEVEL_ERROR, CHAIN_ROUTE, gateway_silent },
};

const struct finding_topic findings_of_routes = { rules, COUNT_OF(rules), is_judged };
