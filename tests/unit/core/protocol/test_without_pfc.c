/* RoCE where PFC says nothing: lossy on purpose, on a NIC without DCB, and on a VF. */
#include "core/findings/findings.h"
#include "core/findings/qos_path.h"
#include "support/bench.h"
#include "support/unit.h"

#define NUMBER(b, item) ((b)->nic.settings.number[item])

static struct bench *with_rdma(const char *driver, bool can_dcb)
{
	struct bench *b = bench_new(driver);

	if (!can_dcb)
		nic_clear(&b->nic);
	b->link.can_dcb = can_dcb;
	set_string(b->nic.rdma.device, sizeof(b->nic.rdma.device), "roce0");
	setting_store_number(&b->nic.settings, ITEM_TOS, 0);
	setting_store_number(&b->nic.settings, ITEM_MTU, 1500);
	return b;
}

static struct lldpdu *roce_on(struct lldpdu *pdu, uint8_t priority, unsigned pfc)
{
	return with_app(with_pfc(pdu, pfc), UDP(4791, priority));
}

static void assert_no_error(const struct bench *b)
{
	struct finding finding;

	for (size_t i = 0; findings_next(VIEW(b), b->now, &i, &finding);) {
		if (finding.severity == LEVEL_ERROR)
			fail_msg("%s: %s", finding_name(finding.id), finding.evidence.s);
	}
}

TEST(lossy_roce_has_no_error_and_follows_the_switchs_entry)
{
	static const char *const policies[] = { "profile = roce-lossy",
						"profile = roce  roce { lossless = false }",
						"roce { lossless = false }" };

	for (size_t i = 0; i < COUNT_OF(policies); i++) {
		struct bench *b = with_rdma("mlx5_core", true);

		bench_start(b, policies[i]);
		bench_wait(b, SECONDS(10));
		assert_true(b->nic.values.pfc == 0 && NUMBER(b, ITEM_TOS) == 106);
		bench_hear_for(b, roce_on(FROM(SWITCH), 4, 0), SECONDS(10));
		assert_true(b->nic.values.pfc == 0 && NUMBER(b, ITEM_TOS) == 138);
		assert_no_error(b);
		assert_false(port_roce_lossless(VIEW(b)));
		bench_free(b);
	}
}

TEST(a_key_makes_the_lossy_profile_lossless_again)
{
	struct bench *b = bench_up("mlx5_core", "profile = roce-lossy  roce { lossless = true }");

	bench_wait(b, SECONDS(10));
	assert_int_equal(b->nic.values.pfc, BIT(3));
	bench_free(b);
}

TEST(hold_protects_a_job_although_no_lossless_priority_shows)
{
	static const struct {
		const char *driver, *keys;
		bool can_dcb;
		unsigned pfc;
	} ports[] = {
		{ "mlx5_core", "profile = roce-lossy  disruptive = hold", true, 0 },
		{ "ionic", "profile = roce  disruptive = hold", false, UINT8_MAX },
	};

	for (size_t i = 0; i < COUNT_OF(ports); i++) {
		struct bench *b = with_rdma(ports[i].driver, ports[i].can_dcb);
		struct lldpdu *moved = roce_on(FROM(SWITCH), 4, ports[i].pfc & BIT(4));

		bench_start(b, ports[i].keys);
		bench_link(b, false);
		bench_link(b, true);
		bench_hear_for(b, roce_on(FROM(SWITCH), 3, ports[i].pfc & BIT(3)), SECONDS(60));
		assert_int_equal(NUMBER(b, ITEM_TOS), 106);
		bench_hear_for(b, moved, SECONDS(60));
		bench_restart(b, ports[i].keys);
		bench_hear_for(b, moved, SECONDS(60));
		assert_true(NUMBER(b, ITEM_TOS) == 106 && bench_finds(b, "change-pending"));
		assert_int_equal(port_roce(VIEW(b)).dscp, 26);
		bench_apply(b);
		assert_true(NUMBER(b, ITEM_TOS) == 138 && port_roce(VIEW(b)).dscp == 34);
		bench_free(b);
	}
}

TEST(a_nic_without_dcb_advertises_none_and_a_restart_without_its_file_moves_nothing)
{
	struct bench *b = with_rdma("ionic", false);
	unsigned writes;

	bench_start(b, "profile = roce");
	bench_hear_for(b, roce_on(FROM(SWITCH), 4, BIT(4)), SECONDS(10));
	assert_true(NUMBER(b, ITEM_TOS) == 138 && b->frames > 0 && !lldpdu_has(&b->sent, TLV_PFC));
	writes = b->writes;
	free(b->saved);
	b->saved = NULL;
	bench_restart(b, "profile = roce");
	bench_wait(b, SECONDS(29));
	bench_hear_for(b, roce_on(FROM(SWITCH), 4, BIT(4)), SECONDS(10));
	assert_int_equal(b->writes, writes);
	bench_hear_for(b, roce_on(FROM(SWITCH), 3, BIT(3)), SECONDS(10));
	assert_int_equal(NUMBER(b, ITEM_TOS), 106);
	bench_free(b);
}

TEST(a_vf_is_silent_waits_for_its_port_and_then_follows_it_even_under_hold)
{
	struct parent_port parent = { (uint64_t)1 << 34, "eth1", true, true, 4, 34, 6 };
	struct bench *b = with_rdma("mlx5_core", false);

	b->link.kind = LINK_FUNCTION;
	b->link.physfn = 1;
	bench_start(b, "profile = roce  disruptive = hold");
	bench_wait(b, SECONDS(60));
	assert_true(b->writes == 0 && !port_settled(VIEW(b), b->now));
	port_set_parent(b->port, &parent, b->now);
	bench_poll(b);
	bench_wait(b, SECONDS(1));
	assert_true(NUMBER(b, ITEM_TOS) == 138 && port_roce_lossless(VIEW(b)));
	parent = (struct parent_port){ 0, "eth1", true, true, 3, 26, 6 };
	port_set_parent(b->port, &parent, b->now);
	bench_poll(b);
	bench_wait(b, SECONDS(1));
	assert_true(NUMBER(b, ITEM_TOS) == 106 && bench_finds(b, "roce-lossy"));
	assert_int_equal(b->frames, 0);
	bench_free(b);
}

TEST(a_vf_whose_link_follows_its_ports_bounce_does_not_blame_its_own_write)
{
	for (msec_t delay = 0; delay <= SECONDS(1); delay += 100) {
		struct parent_port parent = { (uint64_t)1 << 34, "eth1", true, true, 4, 34, 6 };
		struct bench *b = with_rdma("mlx5_core", false);

		b->link.kind = LINK_FUNCTION;
		b->link.physfn = 1;
		bench_start(b, "profile = roce  disruptive = allow");
		bench_wait(b, SECONDS(60));
		port_set_parent(b->port, &parent, b->now);
		bench_poll(b);
		bench_wait(b, delay);
		bench_link(b, false);
		bench_wait(b, SECONDS(1));
		bench_link(b, true);
		bench_wait(b, SECONDS(5));
		assert_int_equal(NUMBER(b, ITEM_TOS), 138);
		assert_false(bench_finds(b, "unforeseen-bounce"));
		bench_free(b);
	}
}

TEST(global_pause_is_written_as_asked_with_or_without_pfc)
{
	static const struct {
		const char *keys;
		uint32_t from, to;
	} cases[] = {
		{ "global-pause = on", 0, PAUSE_RX | PAUSE_TX },
		{ "global-pause = rx", PAUSE_TX, PAUSE_RX },
		{ "global-pause = off", PAUSE_RX | PAUSE_TX, 0 },
		{ "", PAUSE_RX, PAUSE_RX },
		{ "priorities = {3}", PAUSE_RX, 0 },
		{ "priorities = {3}  global-pause = keep", PAUSE_RX, PAUSE_RX },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct bench *b = bench_new("mlx5_core");

		setting_store_number(&b->nic.settings, ITEM_PAUSE, cases[i].from);
		bench_start(b, text_of("pfc { %s }", cases[i].keys).s);
		bench_wait(b, SECONDS(10));
		assert_int_equal(NUMBER(b, ITEM_PAUSE), cases[i].to);
		bench_free(b);
	}
}

TEST(an_observer_takes_roces_dscp_from_the_hosts_own_marks)
{
	static const uint32_t cases[][4] = {
		/* rdma_cm's ToS, the forced class, RoCE's DSCP, and whether all of it is lossless
		 */
		{ 0, UNSET, 26, false },   { 96, UNSET, 24, true }, { 96, 112, 28, true },
		{ 160, UNSET, 26, false }, { 96, 160, 26, false },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct bench *b = with_rdma("mlx5_core", true);

		b->nic.values.pfc = BIT(3);
		app_set_add(&b->nic.values.app, DSCP(48, 6));
		setting_store_number(&b->nic.settings, ITEM_TOS, cases[i][0]);
		setting_store_number(&b->nic.settings, ITEM_FORCED_CLASS, cases[i][1]);
		bench_start(b, "observe = true");
		assert_int_equal(port_roce(VIEW(b)).dscp, cases[i][2]);
		assert_int_equal(port_roce_lossless(VIEW(b)), cases[i][3]);
		bench_free(b);
	}
}

RUN_TESTS(CASE(lossy_roce_has_no_error_and_follows_the_switchs_entry),
	  CASE(a_key_makes_the_lossy_profile_lossless_again),
	  CASE(hold_protects_a_job_although_no_lossless_priority_shows),
	  CASE(a_nic_without_dcb_advertises_none_and_a_restart_without_its_file_moves_nothing),
	  CASE(a_vf_is_silent_waits_for_its_port_and_then_follows_it_even_under_hold),
	  CASE(a_vf_whose_link_follows_its_ports_bounce_does_not_blame_its_own_write),
	  CASE(global_pause_is_written_as_asked_with_or_without_pfc),
	  CASE(an_observer_takes_roces_dscp_from_the_hosts_own_marks))
