/* RDMA's default marks are followed to the wire, and the step that loses them is named. */
#include "core/findings/chain.h"
#include "core/findings/qos_path.h"
#include "support/bench.h"
#include "support/unit.h"

#define OBSERVE "observe = true  "
#define MAP(from, to) ((uint32_t)(to) << ((from) % 2 * 16 + (from) / 2 * 4))
#define NO_TOS 256

enum addresses { UNTAGGED = 1, TAGGED = 2, SECOND_VLAN = 4 };

struct host_set_up {
	const char *driver, *keys;
	uint8_t pfc;
	bool trusts_dscp; /* by an entry for DSCP 26 on priority 3 */
	uint32_t tos;
	unsigned addresses;
	uint32_t map, second_map;
};

static void add_vlan(struct nic_state *nic, const char *name, uint32_t map)
{
	struct addressed_vlans *vlans = &nic->addressed_vlans;
	uint32_t all = nic->vlan_count++ ? nic->settings.number[ITEM_VLAN_MAP] : map;

	for (unsigned shift = 0; shift < 32; shift += 4)
		all |= (all ^ map) >> shift & 0xf ? 0xfU << shift : 0;
	setting_store_number(&nic->settings, ITEM_VLAN_MAP, all);
	set_string(vlans->vlan[vlans->count].name.s, sizeof(vlans->vlan->name.s), name);
	vlans->vlan[vlans->count++].map = map;
}

static struct bench *prepare(struct host_set_up host)
{
	struct bench *b = bench_new(host.driver);

	b->nic.path_known = b->nic.rdma_active = b->nic.has_gid = true;
	b->nic.rdma = (struct rdma_port){ "roce0", 1 };
	b->nic.values.pfc = host.pfc;
	b->nic.direct_mtu = host.addresses & UNTAGGED ? 1500 : 0;
	if (host.trusts_dscp)
		app_set_add(&b->nic.values.app, DSCP(26, 3));
	if (host.tos != NO_TOS)
		setting_store_number(&b->nic.settings, ITEM_TOS, host.tos);
	if (host.addresses & TAGGED)
		add_vlan(&b->nic, "v1", host.map);
	if (host.addresses & SECOND_VLAN)
		add_vlan(&b->nic, "v2", host.second_map);
	return b;
}

static struct bench *start(struct bench *b, const char *keys)
{
	bench_start(b, keys);
	bench_hear_for(b, FROM(SWITCH), SECONDS(40));
	return b;
}

static struct bench *running(struct host_set_up host)
{
	return start(prepare(host), host.keys);
}

static struct judged_link link_of(const struct bench *b, enum chain_link link)
{
	struct finding_list findings = findings_by_cause(VIEW(b), b->now);
	struct chain chain;

	chain_judge(&chain, VIEW(b), &findings, b->now);
	free(findings.finding);
	return chain.link[link];
}

static struct finding finding_of(const struct bench *b, const char *id)
{
	struct finding finding;

	for (size_t i = 0; findings_next(VIEW(b), b->now, &i, &finding);) {
		if (finding.id == finding_named(id))
			return finding;
	}
	fail_msg("%s is not raised", id);
	return finding;
}

static struct text errors_of_marks(const struct bench *b)
{
	struct text ids = { 0 };
	struct finding finding;

	for (size_t i = 0; findings_next(VIEW(b), b->now, &i, &finding);) {
		if (finding.link == CHAIN_MARKS && finding.severity == LEVEL_ERROR)
			text_add(&ids, "%s%s", ids.len ? " " : "", finding_name(finding.id));
	}
	return ids;
}

TEST(the_step_that_leads_to_a_lossy_priority_is_the_error)
{
	static const struct {
		struct host_set_up host;
		const char *errors;
	} cases[] = {
		{ { "mlx5_core", OBSERVE, BIT(3), true, 106, UNTAGGED }, "" },
		{ { "mlx5_core", OBSERVE, BIT(3), true, 106, UNTAGGED | TAGGED }, "" },
		{ { "mlx5_core", OBSERVE, BIT(3), true, 96, UNTAGGED }, "" },
		{ { "mlx5_core", OBSERVE, BIT(3), true, 0, UNTAGGED }, "tos-lossy" },
		{ { "mlx5_core", "", BIT(3), true, 160, TAGGED, MAP(0, 3) }, "tos-lossy" },
		{ { "mlx5_core", OBSERVE, 0, true, 106, UNTAGGED }, "roce-lossy" },
		{ { "mlx5_core", OBSERVE "profile = roce-lossy", 0, true, 0, UNTAGGED }, "" },
		/* Priority 0 is as good as any. */
		{ { "mlx5_core", OBSERVE, BIT(0), false, 0, UNTAGGED }, "" },
		{ { "mlx5_core", OBSERVE, BIT(0), false, 106, TAGGED }, "" },
		{ { "mlx5_core", OBSERVE, BIT(0) | BIT(5), true, 0, UNTAGGED }, "" },
		/* Under PCP trust, ToS 0 is socket priority 0, and ToS 106 is 2. */
		{ { "mlx5_core", OBSERVE, BIT(3), false, 106, UNTAGGED }, "pcp-without-vlan" },
		{ { "mlx5_core", OBSERVE, BIT(4), false, 0, TAGGED }, "vlan-map-lossy" },
		{ { "mlx5_core", OBSERVE, BIT(3), false, 0, TAGGED, MAP(0, 3) }, "" },
		{ { "mlx5_core", OBSERVE, BIT(3), false, 106, TAGGED, MAP(0, 3) },
		  "vlan-map-lossy" },
		{ { "mlx5_core", OBSERVE, BIT(3), false, 106, TAGGED, MAP(2, 3) }, "" },
		{ { "mlx5_core", OBSERVE, BIT(3), false, 0, TAGGED, MAP(2, 3) }, "tos-lossy" },
		{ { "mlx5_core", OBSERVE, BIT(4) | BIT(5), false, 0, TAGGED, MAP(0, 5) }, "" },
		{ { "mlx5_core", OBSERVE, BIT(3), false, 106, TAGGED | UNTAGGED, MAP(2, 3) },
		  "pcp-without-vlan" },
		{ { "mlx5_core", OBSERVE, BIT(3), false, 106, TAGGED | SECOND_VLAN, MAP(2, 3),
		    MAP(2, 1) },
		  "vlan-map-lossy" },
		{ { "mlx5_core", OBSERVE, BIT(3) | BIT(4), false, 106, TAGGED | SECOND_VLAN,
		    MAP(2, 3), MAP(2, 4) },
		  "" },
		/* irdma looks the DSCP's priority up in the map. */
		{ { "ice", OBSERVE, BIT(3), true, 106, TAGGED, MAP(2, 3) }, "vlan-map-lossy" },
		{ { "ice", OBSERVE, BIT(3), true, 106, TAGGED | UNTAGGED, MAP(3, 3) }, "" },
		{ { "ice", OBSERVE, BIT(3), true, NO_TOS, TAGGED }, "vlan-map-lossy" },
		/* Broadcom's drivers go by their entries alone. */
		{ { "bnxt_en", OBSERVE, BIT(3), false, 106, TAGGED, MAP(2, 3) }, "roce-lossy" },
		{ { "bnxt_en", "roce { trust = pcp }  disruptive = allow  profile = roce", 0, false,
		    106, TAGGED },
		  "" },
		{ { "bnxt_en", OBSERVE, BIT(3), false, 106, UNTAGGED }, "pcp-without-vlan" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct bench *b = running(cases[i].host);
		bool healthy = !*cases[i].errors;

		if (strcmp(errors_of_marks(b).s, cases[i].errors) != 0)
			fail_msg("case %zu has \"%s\"", i, errors_of_marks(b).s);
		assert_int_equal(link_of(b, CHAIN_MARKS).state,
				 healthy ? STATE_PROVEN : STATE_FAILED);
		assert_int_equal(port_roce_lossless(VIEW(b)), healthy && b->nic.values.pfc);
		bench_free(b);
	}
}

TEST(the_chain_says_the_path_and_what_it_could_not_read)
{
	static const struct {
		struct host_set_up host;
		enum link_state state;
		const char *evidence;
	} cases[] = {
		{ { "mlx5_core", OBSERVE, BIT(3), false, 106, TAGGED, MAP(2, 3) },
		  STATE_PROVEN,
		  "rdma_cm's default ToS 106 is socket priority 2, which the egress map of v1 puts "
		  "on the lossless priority 3." },
		{ { "mlx5_core", OBSERVE, BIT(3), true, NO_TOS, UNTAGGED },
		  STATE_UNKNOWN,
		  "A job's ToS 106 is DSCP 26, which the NIC puts on the lossless priority 3, but "
		  "rdma_cm's ToS cannot be read without configfs and the module rdma_cm." },
		{ { "mlx5_core", OBSERVE "roce { trust = pcp }", BIT(3), false, 106 },
		  STATE_UNKNOWN,
		  "RoCE belongs on the lossless priority 3, but the VLANs of pods cannot be seen "
		  "from here." },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct bench *b = running(cases[i].host);
		struct judged_link link = link_of(b, CHAIN_MARKS);

		assert_text(link.evidence, cases[i].evidence);
		assert_true(link.state == cases[i].state && !link.blocks);
		bench_free(b);
	}
}

TEST(a_lossy_tos_is_an_error_while_its_write_is_held)
{
	struct bench *b =
		prepare((struct host_set_up){ "mlx5_core", "", BIT(3), true, 0, UNTAGGED });

	b->users.count = 1;
	start(b, "profile = roce");
	assert_text(errors_of_marks(b), "tos-lossy");
	assert_text(finding_of(b, "tos-lossy").line, "dcbctl apply eth0");
	bench_apply(b);
	bench_hear_for(b, FROM(SWITCH), SECONDS(10));
	assert_int_equal(link_of(b, CHAIN_MARKS).state, STATE_PROVEN);
	bench_free(b);
}

TEST(a_tos_that_is_lossless_only_at_this_end_is_an_error)
{
	static const struct {
		uint8_t pfc, tos;
	} cases[] = { { BIT(0) | BIT(3), 0 }, { BIT(3), 96 } };

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct bench *b = running((struct host_set_up){ "mlx5_core", OBSERVE, cases[i].pfc,
								true, cases[i].tos, UNTAGGED });

		assert_text(errors_of_marks(b), "");
		bench_hear_for(b, with_app(with_pfc(FROM(SWITCH), BIT(3)), DSCP(24, 1)),
			       SECONDS(10));
		assert_contains(finding_of(b, "tos-lossy").evidence.s,
				"but the switch puts it on a lossy one");
		bench_free(b);
	}
}

TEST(lossy_roce_is_where_the_map_puts_it_and_passes_wherever_that_is)
{
	for (uint8_t mapped = 4; mapped <= 5; mapped++) {
		struct bench *b =
			running((struct host_set_up){ "mlx5_core", OBSERVE "profile = roce-lossy",
						      0, false, 170, TAGGED, MAP(2, mapped) });

		bench_hear_for(b, with_app(with_pfc(FROM(SWITCH), 0), UDP(4791, 5)), SECONDS(10));
		assert_int_equal(port_roce_priority(VIEW(b)), mapped);
		assert_int_equal(bench_finds(b, "dscp-mismatch"), mapped != 5);
		assert_false(link_of(b, CHAIN_SWITCH).blocks);
		bench_free(b);
	}
}

TEST(a_mark_that_the_policy_fixes_is_corrected_in_the_policy)
{
	struct bench *b = running((struct host_set_up){
		"mlx5_core", "profile = roce  marks { tos = 0 }", BIT(3), true, 0, UNTAGGED });

	assert_text(finding_of(b, "tos-lossy").line, "port \"eth0\" { marks { tos = 106 } }");
	bench_free(b);
}

TEST(vlans_beyond_the_list_are_judged_and_mended_too)
{
	struct bench *b = prepare((struct host_set_up){ "mlx5_core", "", BIT(3), false, 106 });

	for (unsigned i = 0; i < LISTED_VLANS; i++)
		add_vlan(&b->nic, text_of("v%u", i).s,
			 i < LISTED_VLANS - 1 ? MAP(2, 3) : MAP(2, VLAN_MAP_MIXED));
	b->nic.addressed_vlans.count++;
	start(b, OBSERVE);
	assert_text(finding_of(b, "vlan-map-lossy").line,
		    "port \"eth0\" { roce { trust = pcp }  observe = false }");
	bench_free(b);
}

TEST(an_untagged_address_that_carries_no_rdma_can_be_accepted)
{
	struct bench *b =
		running((struct host_set_up){ "mlx5_core", OBSERVE "ignore = {pcp-without-vlan}",
					      BIT(3), false, 106, TAGGED | UNTAGGED, MAP(2, 3) });

	assert_true(!link_of(b, CHAIN_MARKS).blocks && port_roce_lossless(VIEW(b)));
	bench_free(b);
}

TEST(broadcoms_own_dscp_stands_in_for_tos_0)
{
	struct bench *b = prepare((struct host_set_up){ "bnxt_en", "", BIT(3), true, 0, UNTAGGED });

	setting_store_number(&b->nic.settings, ITEM_ROCE_DSCP, 26);
	assert_text(errors_of_marks(start(b, OBSERVE)), "");
	bench_free(b);
}

TEST(an_empty_buffer_is_an_error_only_where_a_job_needs_it)
{
	for (uint8_t priority = 0; priority < PRIORITY_COUNT; priority++) {
		struct bench *b = prepare(
			(struct host_set_up){ "mlx5_core", "", BIT(3), true, 106, UNTAGGED });
		struct nic_write write = { ITEM_BUFFERS,
					   .buffers = { { [3] = 1 }, { 131072, 131072 } } };

		write.buffers.of_priority[priority] = 2;
		setting_store(&b->nic.settings, &write);
		assert_int_equal(finding_of(start(b, OBSERVE), "buffer-empty").severity,
				 priority % 3 == 0 ? LEVEL_ERROR : LEVEL_WARNING);
		bench_free(b);
	}
}

TEST(congestion_control_is_unknown_until_the_nic_has_reacted_to_a_cnp)
{
	struct bench *b =
		running((struct host_set_up){ "mlx5_core", OBSERVE, BIT(3), true, 106, UNTAGGED });
	struct counter_sample sample = { 0 };

	assert_int_equal(finding_of(b, "ecn-unverified").severity, LEVEL_WARNING);
	assert_true(link_of(b, CHAIN_RDMA).state == STATE_UNKNOWN &&
		    !link_of(b, CHAIN_RDMA).blocks);
	counter_sample_set(&sample, COUNTER_CNP_RECEIVED, WHOLE_PORT, 1);
	port_set_counters(b->port, &(struct counter_reading){ sample }, b->now);
	assert_false(bench_finds(b, "ecn-unverified"));
	assert_int_equal(link_of(b, CHAIN_RDMA).state, STATE_PROVEN);
	bench_free(b);
}

TEST(the_reason_for_roces_priority_does_not_claim_that_its_packets_are_there)
{
	struct bench *b = running((struct host_set_up){
		"mlx5_core", "profile = roce  roce { trust = pcp }", 0, false, 0, UNTAGGED });

	assert_non_null(strstr(finding_of(b, "pcp-without-vlan").evidence.s, "lossy priority 0"));
	assert_text(describe_roce_basis(&VIEW(b)->self, port_roce(VIEW(b))),
		    "RoCE belongs on priority 3: that is the policy's choice, and that priority "
		    "has PFC.");
	bench_free(b);
}

RUN_TESTS(CASE(the_reason_for_roces_priority_does_not_claim_that_its_packets_are_there),
	  CASE(the_step_that_leads_to_a_lossy_priority_is_the_error),
	  CASE(the_chain_says_the_path_and_what_it_could_not_read),
	  CASE(a_lossy_tos_is_an_error_while_its_write_is_held),
	  CASE(a_tos_that_is_lossless_only_at_this_end_is_an_error),
	  CASE(lossy_roce_is_where_the_map_puts_it_and_passes_wherever_that_is),
	  CASE(a_mark_that_the_policy_fixes_is_corrected_in_the_policy),
	  CASE(vlans_beyond_the_list_are_judged_and_mended_too),
	  CASE(an_untagged_address_that_carries_no_rdma_can_be_accepted),
	  CASE(broadcoms_own_dscp_stands_in_for_tos_0),
	  CASE(an_empty_buffer_is_an_error_only_where_a_job_needs_it),
	  CASE(congestion_control_is_unknown_until_the_nic_has_reacted_to_a_cnp))
