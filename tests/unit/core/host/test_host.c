/* What lies between ports: the comparison of rails, and the one MTU of a bond. */
#include "core/host/bond.h"
#include "core/host/host.h"
#include "support/bench.h"
#include "support/unit.h"

static void tell_sibling(void *bench, struct sibling sibling)
{
	port_set_sibling(((struct bench *)bench)->port, sibling);
	bench_poll(bench);
}

static struct host_port add_rail(uint8_t number, const char *keys, uint8_t priority)
{
	struct bench *b = bench_new(NULL);

	b->link.index += number;
	bench_start(b, keys);
	bench_hear_for(b, with_pfc(FROM(SWITCH), BIT(priority)), SECONDS(10));
	return (struct host_port){ b->port, b };
}

TEST(rails_of_one_profile_are_compared_until_one_leaves)
{
	struct host_port rails[] = { add_rail(0, "profile = roce", 3),
				     add_rail(1, "profile = roce", 4),
				     add_rail(2, "profile = roce-mixed", 5) };
	msec_t now = ((struct bench *)rails[0].owner)->now;
	struct host host = { 0 };

	for (size_t i = 0; i < COUNT_OF(rails); i++) {
		host_add(&host, &rails[i]);
		host_note(&host, &rails[i], false, now);
	}
	assert_int_equal(host.compare_at, now + SECONDS(1));
	host_compare(&host, tell_sibling);
	for (size_t i = 0; i < COUNT_OF(rails); i++)
		assert_int_equal(bench_finds(rails[i].owner, "ports-disagree"), i < 2);
	host_remove(&host, &rails[1], now);
	assert_int_not_equal(host.compare_at, 0);
	host_compare(&host, tell_sibling);
	assert_false(bench_finds(rails[0].owner, "ports-disagree"));
	for (size_t i = 0; i < COUNT_OF(rails); i++)
		bench_free(rails[i].owner);
	host_clear(&host);
}

TEST(a_bond_takes_the_largest_mtu_of_the_members_that_write)
{
	static const struct {
		const char *own, *other;
		uint32_t mtu;
	} cases[] = {
		{ "mtu = 4200", "mtu = 9000", 9000 },
		{ "mtu = 9000", "mtu = 4200", 9000 },
		{ "", "mtu = 4200", 4200 },
		{ "", "", UNSET },
		{ "mtu = 4200", "mtu = 9000 observe = true", 4200 },
		{ "mtu = 4200 observe = true", "mtu = 9000", 4200 },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct port_policy own = policy_from(cases[i].own);
		struct port_policy other = policy_from(cases[i].other);

		bond_share_mtu(&own, bond_mtu_add(0, &other));
		assert_int_equal(own.setting[ITEM_MTU], cases[i].mtu);
	}
}

RUN_TESTS(CASE(rails_of_one_profile_are_compared_until_one_leaves),
	  CASE(a_bond_takes_the_largest_mtu_of_the_members_that_write))
