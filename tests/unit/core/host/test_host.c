/* What lies between ports: the comparison of rails, and the one MTU of a bond. */
#include "core/findings/findings.h"
#include "core/host/bond.h"
#include "core/host/host.h"
#include "support/bench.h"
#include "support/unit.h"

static void tell_sibling(void *bench, struct sibling sibling)
{
	port_set_sibling(((struct bench *)bench)->port, sibling);
	bench_poll(bench);
}

static struct host_port add_rail(uint8_t number, const char *keys, uint8_t pfc)
{
	struct bench *b = bench_new("mlx5_core");

	b->link.index += number;
	b->nic.rdma = (struct rdma_port){ "roce0", 1 };
	bench_start(b, keys);
	bench_hear_for(b, with_pfc(FROM(SWITCH), pfc), SECONDS(10));
	return (struct host_port){ b->port, b };
}

TEST(rails_of_one_profile_are_compared_until_one_leaves)
{
	struct host_port rails[] = { add_rail(0, "profile = roce", BIT(3)),
				     add_rail(1, "profile = roce", BIT(4)),
				     add_rail(2, "profile = roce  role = storage", BIT(5)) };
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

/* 'E' for the error, 'W' for the warning, and '-' for neither. */
static char disagreement_of(const struct bench *b)
{
	struct finding finding;

	for (size_t i = 0; findings_next(VIEW(b), b->now, &i, &finding);) {
		if (finding.id == FINDING_PORTS_DISAGREE)
			return finding.severity == LEVEL_ERROR ? 'E' : 'W';
	}
	return '-';
}

TEST(only_ports_that_one_job_would_use_must_have_one_set_of_marks)
{
#define RAIL "profile = roce  "
	static const struct {
		const char *keys[3];
		uint8_t pfc[3];
		const char *levels;
	} cases[] = {
		{ { RAIL, RAIL, RAIL }, { BIT(3), BIT(3), BIT(4) }, "--E" },
		{ { RAIL, RAIL, "profile = roce-mixed" }, { BIT(3), BIT(3), BIT(4) }, "--E" },
		{ { RAIL, RAIL, RAIL }, { BIT(3), BIT(3), BIT(3) | BIT(4) }, "--W" },
		{ { RAIL "role = a", RAIL "role = a", RAIL "role = b" },
		  { BIT(3), BIT(4), BIT(5) },
		  "EE-" },
		{ { RAIL, RAIL, "profile = roce-mixed  roce { priority = 4 }" },
		  { BIT(3), BIT(3), BIT(4) },
		  "---" },
		{ { RAIL "role = compute", RAIL, RAIL }, { BIT(3), BIT(4), BIT(5) }, "-WW" },
		{ { "", "", "" }, { BIT(3), BIT(3), BIT(4) }, "--E" },
		{ { RAIL, "", "" }, { BIT(3), BIT(4), BIT(5) }, "-WW" },
	};

	for (size_t c = 0; c < COUNT_OF(cases); c++) {
		struct host_port rails[3];
		struct host host = { 0 };
		char levels[4] = "";

		for (uint8_t i = 0; i < 3; i++) {
			rails[i] = add_rail(i, cases[c].keys[i], cases[c].pfc[i]);
			host_add(&host, &rails[i]);
			host_note(&host, &rails[i], false, 0);
		}
		host_compare(&host, tell_sibling);
		for (size_t i = 0; i < 3; i++) {
			levels[i] = disagreement_of(rails[i].owner);
			bench_free(rails[i].owner);
		}
		if (strcmp(levels, cases[c].levels) != 0)
			fail_msg("case %zu has %s", c, levels);
		host_clear(&host);
	}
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

static void hear_roce_on(struct bench *b, const struct bench *other, uint8_t priority)
{
	struct lldpdu *offer = with_pfc(FROM(SWITCH), BIT(priority));
	struct bond_view view = { 0 };

	with_app(with_app(offer, UDP(4791, priority)),
		 DSCP((uint16_t)(8 * priority + 2), priority));
	bond_view_add(&view, b->port, other->port, b->now);
	view.busy_until = 0;
	port_set_bond(b->port, view, b->now);
	bench_hear_for(b, offer, SECONDS(100));
}

TEST(the_tos_of_a_bonds_rdma_device_moves_with_the_last_working_member)
{
	struct bench *b[2];

	for (size_t i = 0; i < COUNT_OF(b); i++) {
		b[i] = bench_new("mlx5_core");
		card_equip(&b[i]->card);
		b[i]->nic.rdma = (struct rdma_port){ "mlx5_bond_0", 1 };
		bench_start(b[i], "profile = roce");
	}
	hear_roce_on(b[0], b[1], 3);
	hear_roce_on(b[1], b[0], 3);
	hear_roce_on(b[0], b[1], 4);
	assert_int_equal(b[0]->nic.values.pfc, BIT(4));
	assert_int_equal(b[0]->nic.settings.number[ITEM_TOS], 106);
	hear_roce_on(b[1], b[0], 4);
	assert_int_equal(b[1]->nic.settings.number[ITEM_TOS], 138);
	bench_link(b[0], false);
	hear_roce_on(b[1], b[0], 5);
	assert_int_equal(b[1]->nic.settings.number[ITEM_TOS], 170);
	bench_free(b[0]);
	bench_free(b[1]);
}

RUN_TESTS(CASE(the_tos_of_a_bonds_rdma_device_moves_with_the_last_working_member),
	  CASE(rails_of_one_profile_are_compared_until_one_leaves),
	  CASE(only_ports_that_one_job_would_use_must_have_one_set_of_marks),
	  CASE(a_bond_takes_the_largest_mtu_of_the_members_that_write))
