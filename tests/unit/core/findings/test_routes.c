/* What is made of the kernel's answers. tests/vm/test_reach.py holds the answers against traffic.
 */
#include "core/findings/chain.h"
#include "core/host/host.h"
#include "support/bench.h"
#include "support/unit.h"

#define RAIL "profile = roce"

/* Without a route, `route` is NULL. */
static struct bench *rail(const char *keys, uint32_t speed, const char *address, const char *route)
{
	struct bench *b = bench_new("mlx5_core");

	b->link.index += prefix_parse(address).octet[1];
	b->nic.rdma = (struct rdma_port){ "roce0", 1 };
	b->nic.speed = speed;
	b->nic.path_known = b->nic.reach_known = b->nic.has_gid = true;
	b->nic.way_ipv4 = (struct lookup){ b->link.index, route ? LOOKUP_ROUTED : LOOKUP_SUBNET,
					   .source = prefix_parse(address),
					   .destination = prefix_parse(route ? route : ""),
					   .interface = "eth0" };
	bench_start(b, keys);
	return b;
}

static void read_again(struct bench *b)
{
	port_set_nic(b->port, &b->nic, true, b->now);
	bench_poll(b);
}

static struct finding found(const struct bench *b, enum finding_id id)
{
	struct finding finding;

	for (size_t i = 0; findings_next(VIEW(b), b->now, &i, &finding);) {
		if (finding.id == id)
			return finding;
	}
	return (struct finding){ FINDING_NONE };
}

static bool blocks(const struct bench *b, enum chain_link link)
{
	struct finding_list findings = findings_by_cause(VIEW(b), b->now);
	struct chain chain;

	chain_judge(&chain, VIEW(b), &findings, b->now);
	free(findings.finding);
	return chain.link[link].blocks;
}

static void tell_sibling(void *bench, struct sibling sibling)
{
	port_set_sibling(((struct bench *)bench)->port, sibling);
}

/* No switch has spoken yet, as after a restart. */
TEST(a_rail_is_compared_with_those_of_its_kind_from_the_start)
{
	static const struct {
		const char *keys, *route, *own_keys, *own_route;
		uint32_t own_speed;
		bool lacks;
	} cases[] = {
		{ RAIL, "10.0.0.0/8", RAIL, NULL, 100, true },
		{ RAIL, "0.0.0.0/0", RAIL, NULL, 100, true },
		{ RAIL, "10.0.0.0/8", RAIL, "172.16.0.0/16", 100, true },
		{ RAIL "  role = a", "10.0.0.0/8", "role = a  profile = roce-mixed", NULL, 400,
		  true },
		{ RAIL, NULL, RAIL, NULL, 100, false },
		{ RAIL, "10.0.0.0/16", RAIL, "10.1.0.0/16", 100, false },
		{ RAIL, "10.0.0.0/8", RAIL, "10.1.0.0/16", 100, false },
		{ RAIL, "10.0.0.0/8", RAIL, "0.0.0.0/0", 100, false },
		{ RAIL, "0.0.0.0/0", RAIL, NULL, 400, false },
		{ "observe = true", "0.0.0.0/0", RAIL, NULL, 100, false },
		{ RAIL "  role = a", "10.0.0.0/8", RAIL "  role = b", NULL, 100, false },
		{ RAIL, "10.0.0.0/8", RAIL "  expect { reach = {10.1.0.9} }", NULL, 100, false },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct bench *other = rail(cases[i].keys, 100, "10.0.0.2/24", cases[i].route);
		struct bench *own = rail(cases[i].own_keys, cases[i].own_speed, "10.1.0.2/24",
					 cases[i].own_route);
		struct host_port ports[] = { { other->port, other }, { own->port, own } };
		struct host host = { 0 };

		for (size_t p = 0; p < COUNT_OF(ports); p++) {
			host_add(&host, &ports[p]);
			host_note(&host, &ports[p], false, own->now);
		}
		host_compare(&host, tell_sibling);
		if (bench_finds(own, "no-route") != cases[i].lacks ||
		    bench_finds(other, "no-route"))
			fail_msg("case %zu", i);
		/* The other port may be for management, so it is not called a rail. */
		if (cases[i].lacks &&
		    !strstr(found(own, FINDING_NO_ROUTE).evidence.s,
			    "although eth0 has one. The two are compared because"))
			fail_msg("case %zu: %s", i, found(own, FINDING_NO_ROUTE).evidence.s);
		host_clear(&host);
		bench_free(other);
		bench_free(own);
	}
}

/* `versions` is "4", "6" or "46". */
static struct bench *rail_with(const char *keys, const char *versions, unsigned number)
{
	struct bench *b = rail(keys, 100, text_of("10.%u.0.2/24", number).s, NULL);

	if (strchr(versions, '6')) {
		b->nic.way_ipv6 = b->nic.way_ipv4;
		b->nic.way_ipv6.source = prefix_parse(text_of("2001:db8:%u::2/64", number).s);
	}
	if (!strchr(versions, '4'))
		b->nic.way_ipv4 = (struct lookup){ 0 };
	read_again(b);
	return b;
}

TEST(a_rail_that_jobs_use_by_another_ip_version_than_its_siblings_blocks)
{
	static const struct {
		const char *first_role, *versions[3];
		unsigned blocked;
	} cases[] = {
		{ "a", { "4", "6", "6" }, BIT(0) },   { "a", { "4", "6", "4" }, BIT(1) },
		{ "a", { "4", "6", "46" }, BIT(1) },  { "a", { "4", "46", "46" }, 0 },
		{ "a", { "6", "46", "46" }, BIT(0) }, { "a", { "6", "6", "46" }, BIT(0) | BIT(1) },
		{ "a", { "6", "6", "6" }, 0 },	      { "a", { "", "6", "6" }, 0 },
		{ "b", { "4", "6", "6" }, 0 },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct host_port ports[3];
		struct host host = { 0 };
		unsigned blocked = 0;

		for (unsigned p = 0; p < COUNT_OF(ports); p++) {
			struct bench *b = rail_with(
				text_of(RAIL "  role = %s", p ? "a" : cases[i].first_role).s,
				cases[i].versions[p], p);

			ports[p] = (struct host_port){ b->port, b };
			host_add(&host, &ports[p]);
			host_note(&host, &ports[p], false, b->now);
		}
		host_compare(&host, tell_sibling);
		for (unsigned p = 0; p < COUNT_OF(ports); p++) {
			blocked |= blocks(ports[p].owner, CHAIN_ROUTE) ? BIT(p) : 0;
			bench_free(ports[p].owner);
		}
		host_clear(&host);
		if (blocked != cases[i].blocked)
			fail_msg("case %zu blocks %#x", i, blocked);
	}
}

TEST(answers_to_another_question_or_without_a_link_prove_nothing)
{
	struct bench *b = rail(RAIL, 100, "10.0.0.2/24", NULL);

	assert_false(blocks(b, CHAIN_ROUTE));
	bench_reload(b, RAIL "  expect { reach = {10.9.0.1} }");
	assert_true(blocks(b, CHAIN_ROUTE));
	b->nic.reach_asked = far_addresses_fingerprint(&VIEW(b)->self.policy->expect.reach);
	read_again(b);
	assert_false(blocks(b, CHAIN_ROUTE));
	b->nic.reach_unlinked = true;
	read_again(b);
	assert_true(blocks(b, CHAIN_ROUTE) && !bench_finds(b, "no-route"));
	bench_free(b);
}

TEST(rp_filter_blocks_only_soft_roce)
{
	struct bench *b = rail(RAIL, 100, "10.0.0.2/24", "10.0.0.0/8");

	b->nic.route_fault = b->nic.way_ipv4;
	b->nic.route_fault.outcome = LOOKUP_FILTERED;
	for (int soft = 0; soft < 2; soft++) {
		b->nic.soft_roce = soft;
		read_again(b);
		assert_true(bench_finds(b, "no-route"));
		assert_int_equal(blocks(b, CHAIN_ROUTE), soft);
	}
	bench_free(b);
}

TEST(an_interfaces_name_stays_one_word_of_the_fix)
{
	struct bench *b = rail(RAIL, 100, "10.0.0.2/24", NULL);

	b->nic.arp_fault = (struct lookup){ 5,
					    LOOKUP_UNANSWERED,
					    TRAIT_STRICT,
					    prefix_parse("10.0.0.2/24"),
					    prefix_parse("10.0.0.1"),
					    .interface = "a;b.7" };
	read_again(b);
	assert_text(found(b, FINDING_ARP_FLUX).line,
		    "sysctl -w 'net/ipv4/conf/a;b.7/rp_filter'=2 && ip route replace 10.0.0.0/24 "
		    "dev 'a;b.7' table 10005 && ip rule add from 10.0.0.2 table 10005");
	bench_free(b);
}

TEST(a_member_blocks_while_lacp_starts_but_is_not_blamed_yet)
{
	struct bench *b = rail(RAIL, 100, "10.0.0.2/24", NULL);

	b->link.bonded = true;
	b->link.master = 9;
	b->nic.membership = MEMBER_NO_PARTNER;
	bench_link(b, false);
	bench_link(b, true);
	read_again(b);
	assert_true(blocks(b, CHAIN_BOND) && !bench_finds(b, "bond-inactive"));
	bench_reload(b, RAIL "  ignore = {bond-inactive}");
	assert_false(blocks(b, CHAIN_BOND));
	bench_reload(b, RAIL);
	bench_wait(b, SECONDS(20));
	assert_true(blocks(b, CHAIN_BOND) && bench_finds(b, "bond-inactive"));
	b->nic.membership = MEMBER_STANDBY;
	read_again(b);
	assert_false(blocks(b, CHAIN_BOND));
	bench_free(b);
}

RUN_TESTS(CASE(a_rail_is_compared_with_those_of_its_kind_from_the_start),
	  CASE(a_rail_that_jobs_use_by_another_ip_version_than_its_siblings_blocks),
	  CASE(answers_to_another_question_or_without_a_link_prove_nothing),
	  CASE(rp_filter_blocks_only_soft_roce), CASE(an_interfaces_name_stays_one_word_of_the_fix),
	  CASE(a_member_blocks_while_lacp_starts_but_is_not_blamed_yet))
