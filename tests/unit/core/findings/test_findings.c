/* Every finding is raised by its cause on a healthy port, and cleared by its cure. */
#include "core/findings/findings.h"
#include "core/status/qos_path.h"
#include "support/bench.h"
#include "support/unit.h"

#define PROFILE "profile = roce "

/* One way to be: a policy, what the switch says, and what is odd beyond that. */
struct story {
	const char *id, *keys;
	void (*frame)(struct lldpdu *offer);
	void (*cause)(struct bench *b, bool on);
};

static void pfc_4(struct lldpdu *offer)
{
	offer->pfc.enable = BIT(4);
}

static void pfc_off(struct lldpdu *offer)
{
	offer->pfc.enable = 0;
}

static void pfc_3_to_5(struct lldpdu *offer)
{
	offer->pfc.enable = BIT(3) | BIT(4) | BIT(5);
}

static void willing(struct lldpdu *offer)
{
	offer->pfc.willing = true;
}

static void no_dcbx(struct lldpdu *offer)
{
	offer->present = 0;
}

static void only_pfc(struct lldpdu *offer)
{
	offer->present = BIT(TLV_PFC);
}

static void only_cee(struct lldpdu *offer)
{
	offer->present = 0;
	with_cee(offer, BIT(3), 1, 0);
}

static void nothing_for_roce(struct lldpdu *offer)
{
	with_ets(offer, (struct ets_tables){ { [3] = 1 }, { 100, 0 }, { E, E } });
}

static void all_for_roce(struct lldpdu *offer)
{
	with_ets(offer, (struct ets_tables){ { [3] = 1 }, { 0, 100 }, { E, E } });
}

static void small_frames(struct lldpdu *offer)
{
	offer->present |= BIT(TLV_FRAME_SIZE);
	offer->frame_size = 1400;
}

static void read_again(struct bench *b)
{
	port_set_nic(b->port, &b->nic, true, b->now);
	bench_poll(b);
}

static void cable_out(struct bench *b, bool on)
{
	bench_link(b, !on);
}

static void second_peer(struct bench *b, bool on)
{
	bench_hear(b, with_ttl(with_pfc(FROM(OTHER), 1), on ? 1000 : 0));
}

static void second_agent(struct bench *b, bool on)
{
	uint8_t buffer[LLDP_TX_FRAME_MAX];
	struct writer frame = writer_into(buffer, sizeof(buffer));

	lldpdu_encode(with_ttl(FROM(OTHER), on ? 1000 : 0), &frame);
	port_overhear(b->port, (struct bytes){ buffer, frame.len }, b->now);
}

static void firmware(struct bench *b, bool on)
{
	b->nic.mode = on ? MODE_IEEE : MODE_HOST | MODE_IEEE;
	read_again(b);
}

static void become_without_dcb(struct bench *b, bool on, const char *keys)
{
	b->link.can_dcb = b->nic.has_mode = !on;
	for_each_feature(f)
		b->nic.values.has[f] = !on;
	b->nic.values.pfc = 0;
	app_set_clear(&b->nic.values.app);
	bench_restart(b, keys);
}

static void no_dcb(struct bench *b, bool on)
{
	become_without_dcb(b, on, "");
}

static void roce_without_dcb(struct bench *b, bool on)
{
	become_without_dcb(b, on, PROFILE);
}

static void two_classes(struct bench *b, bool on)
{
	b->nic.ets_cap = on ? 2 : 8;
	bench_restart(b, PROFILE "ets { willing = false }");
}

static void undone(struct bench *b, bool on)
{
	b->nic.values.pfc = on ? 0 : b->nic.values.pfc;
	read_again(b);
}

static void failing(struct bench *b, bool on)
{
	b->failures = on ? 1000 : 0;
	undone(b, on);
}

static void undone_again_and_again(struct bench *b, bool on)
{
	for (int i = 0; on && i < 7; i++) {
		b->nic.values.ets.tc_bw[0] = 11;
		read_again(b);
		bench_wait(b, 300);
	}
}

static void bounced_again_and_again(struct bench *b, bool on)
{
	for (int i = 0; on && i < 6; i++) {
		undone(b, true);
		bench_wait(b, SECONDS(30));
	}
}

static void pause_on(struct bench *b, bool on)
{
	b->nic.settings.number[ITEM_PAUSE] = on;
	read_again(b);
}

static void small_buffer(struct bench *b, bool on)
{
	b->nic.settings.buffers.size[0] = on ? 20000 : 262144;
	read_again(b);
}

static void tos_0(struct bench *b, bool on)
{
	b->nic.settings.number[ITEM_TOS] = on ? 0 : 106;
	read_again(b);
}

static void forced_class(struct bench *b, bool on)
{
	setting_store_number(&b->nic.settings, ITEM_FORCED_CLASS, on ? 160 : UNSET);
	read_again(b);
}

static void iwarp(struct bench *b, bool on)
{
	b->nic.iwarp = on;
	read_again(b);
}

static void other_rail(struct bench *b, bool on)
{
	port_set_sibling(b->port,
			 on ? (struct sibling){ "eth1", BIT(4), 4, 34 } : (struct sibling){ 0 });
}

/* Four readings in which one counter grows, under the name that a driver gives it. */
static void count(struct bench *b, const char *driver, const char *name, uint64_t per_second)
{
	for (uint64_t reading = 0; reading < 4; reading++) {
		struct counter_sample sample = { 0 };

		counter_sample_add(&sample, driver_mlx5.rdma_counters, "rp_cnp_handled", 7);
		counter_sample_add(&sample, driver_for(driver)->counters, name,
				   reading * 5 * per_second);
		port_set_counters(b->port, &sample, b->now);
		bench_wait(b, COUNTER_INTERVAL);
	}
}

static void many_pauses(struct bench *b, bool on)
{
	count(b, "ice", "tx_priority_3_xoff.nic", on ? 20001 : 20000);
}

static void long_pauses(struct bench *b, bool on)
{
	count(b, "bnxt_en", "pfc_pri3_rx_duration_us", on ? 510000 : 500000);
}

static void discards(struct bench *b, bool on)
{
	for (int i = 0; i < 4; i++)
		count(b, "mlx5_core", on ? "rx_prio3_discards" : "rx_prio0_discards", 1);
}

static void some_pauses(struct bench *b, bool on)
{
	count(b, "mlx5_core", "rx_prio3_pause", on ? 500 : 0);
}

static void restless(struct bench *b, bool on)
{
	for (unsigned i = 0; on && i < 2 * OFFER_CHANGES_MAX; i++)
		bench_hear_for(b, with_pfc(FROM(SWITCH), BIT(3 + i % 2)), SECONDS(1));
}

static void reload_driver(struct bench *b, const char *driver, const char *keys)
{
	set_string(b->link.driver, sizeof(b->link.driver), driver);
	b->link.index++;
	app_set_clear(&b->nic.values.app);
	card_init(&b->card, driver, &b->nic);
	bench_restart(b, keys);
}

/* The firmware fails the removal of an entry, which mlx5 then counts for ever. */
static void failed_removal(struct bench *b, bool on)
{
	if (!on) {
		reload_driver(b, "mlx5_core", PROFILE);
		return;
	}
	b->card.failures = 1;
	bench_reload(b, PROFILE "roce { trust = pcp }");
}

static void pfc_on_one_class(struct bench *b, bool on)
{
	reload_driver(b, on ? "ice" : "mlx5_core", on ? "observe = true" : PROFILE);
	if (on)
		card_write(&b->card, &(struct nic_write){ .item = ITEM_PFC, .pfc = BIT(3) });
	read_again(b);
}

static void irdma_on_a_vlan(struct bench *b, bool on)
{
	b->nic.vlan_count = on;
	set_string(b->nic.rdma.device, sizeof(b->nic.rdma.device), on ? "irdma0" : "");
	reload_driver(b, on ? "ice" : "mlx5_core", on ? "" : PROFILE);
}

static void udev_rule(struct bench *b, bool on)
{
	b->nic.vendor_script = on;
	reload_driver(b, on ? "bnxt_en" : "mlx5_core", PROFILE);
}

static void starving_config(struct lldpdu *offer)
{
	offer->present |= BIT(TLV_ETS_CONFIG);
	offer->ets_config.tables =
		(struct ets_tables){ { [3] = 1 }, { 100 }, { TSA_ETS, TSA_ETS } };
}

static const struct story stories[] = {
	{ "link-down", PROFILE, NULL, cable_out },
	{ "peer-silent", PROFILE, NULL, cable_out },
	{ "pfc-mismatch", PROFILE "willing = false", pfc_4 },
	{ "offer-refused", PROFILE "pfc { require = 3 }", pfc_4 },
	{ "offer-withdrawn", PROFILE, only_pfc },
	{ "several-peers", PROFILE, NULL, second_peer },
	{ "second-agent", PROFILE, NULL, second_agent },
	{ "peer-unstable", PROFILE "observe = true", NULL, restless },
	{ "roce-no-bandwidth", PROFILE "willing = false", starving_config },
	{ "both-willing", PROFILE, willing },
	{ "peer-without-dcbx", PROFILE "willing = false", no_dcbx },
	{ "dialect-mismatch", PROFILE "dialect = cee willing = false" },
	{ "cee-unacknowledged", PROFILE "peer-grace = 0", only_cee },
	{ "roce-lossy", "", pfc_off },
	{ "dscp-mismatch", PROFILE "app { priority 5 { dscp = 26 } }" },
	{ "roce-no-bandwidth", "", nothing_for_roce },
	{ "offer-refused", PROFILE, pfc_off },
	{ "offer-refused", PROFILE, nothing_for_roce },
	{ "others-starved", PROFILE, all_for_roce },
	{ "pcp-without-vlan", PROFILE "roce { trust = pcp }" },
	{ "extra-lossless", PROFILE, pfc_3_to_5 },
	{ "global-pause", PROFILE "pfc { global-pause = keep }", NULL, pause_on },
	{ "mtu-mismatch", PROFILE, small_frames },
	{ "ecn-off", PROFILE "roce { ecn = false }" },
	{ "tos-lossy", "", NULL, tos_0 },
	{ "headroom-short", PROFILE, NULL, small_buffer },
	{ "ports-disagree", PROFILE, NULL, other_rail },
	{ "tos-overridden", "", NULL, forced_class },
	{ "iwarp-device", PROFILE, NULL, iwarp },
	{ "vlan-map-lossy", "", NULL, irdma_on_a_vlan },
	{ "ecn-unavailable", "", NULL, irdma_on_a_vlan },
	{ "second-agent", PROFILE, NULL, udev_rule },
	{ "no-dcb", "", NULL, no_dcb },
	{ "pfc-unverified", PROFILE, NULL, roce_without_dcb },
	{ "firmware-agent", PROFILE, NULL, firmware },
	{ "policy-unfit", PROFILE, NULL, two_classes },
	{ "write-failed", PROFILE, NULL, failing },
	{ "trust-unknown", PROFILE, NULL, failed_removal },
	{ "pfc-unreliable", PROFILE, NULL, pfc_on_one_class },
	{ "nic-drift", PROFILE, NULL, undone },
	{ "writes-limited", PROFILE, NULL, undone_again_and_again },
	{ "bounces-stopped", PROFILE, NULL, bounced_again_and_again },
	{ "change-pending", PROFILE "disruptive = hold", pfc_4 },
	{ "pause-storm", PROFILE, NULL, many_pauses },
	{ "pause-storm", PROFILE, NULL, long_pauses },
	{ "lossless-discards", PROFILE, NULL, discards },
	{ "pauses-without-cnp", PROFILE, NULL, some_pauses },
};

static struct lldpdu *good_offer(struct lldpdu *pdu)
{
	return with_app(with_app(with_ets(with_pfc(pdu, BIT(3)), ETS_10_80_10), UDP(4791, 3)),
			DSCP(26, 3));
}

static void assert_healthy(const struct bench *b, const char *story)
{
	struct finding finding;
	size_t index = 0;

	if (findings_next(VIEW(b), b->now, &index, &finding))
		fail_msg("%s: %s: %s", story, finding.id, finding.evidence.s);
}

static struct bench *healthy(void)
{
	struct bench *b = bench_new("mlx5_core");

	b->nic.settings.has = ITEM_BIT(ITEM_PAUSE) | ITEM_BIT(ITEM_ECN_NP) | ITEM_BIT(ITEM_ECN_RP) |
			      ITEM_BIT(ITEM_TOS) | ITEM_BIT(ITEM_BUFFERS);
	b->nic.settings.buffers.size[0] = 262144;
	b->nic.speed = 100000;
	bench_start(b, PROFILE);
	bench_hear_for(b, good_offer(FROM(SWITCH)), SECONDS(40));
	assert_healthy(b, "at first");
	return b;
}

TEST(each_finding_is_raised_and_cleared)
{
	for (const struct story *s = stories; s < stories + COUNT_OF(stories); s++) {
		struct bench *b = healthy();
		struct lldpdu *offer = good_offer(FROM(SWITCH));

		bench_reload(b, s->keys);
		if (s->frame)
			s->frame(offer);
		if (s->cause)
			s->cause(b, true);
		bench_hear_for(b, offer, SECONDS(10));
		if (!bench_finds(b, s->id))
			fail_msg("%s is not raised", s->id);
		if (s->cause)
			s->cause(b, false);
		bench_reload(b, PROFILE);
		bench_hear_for(b, good_offer(FROM(SWITCH)), SECONDS(70));
		assert_healthy(b, s->id);
		bench_free(b);
	}
}

/*
 * As reported in:
 * https://github.com/lldpd/lldpd/issues/455
 */
TEST(hearing_nothing_and_hearing_rubbish_are_told_apart)
{
	static const uint8_t bad[] = { 1,    0x80, 0xc2, 0, 0,	  0x0e, 0, 0,
				       0x5e, 0,	   0x53, 1, 0x88, 0xcc, 0, 0 };
	struct bench *b = bench_up(NULL, "");

	bench_wait(b, START_WAIT);
	assert_true(bench_finds(b, "nothing-received") && !bench_finds(b, "frames-discarded"));
	port_receive(b->port, (struct bytes){ bad, sizeof(bad) }, b->now);
	assert_true(!bench_finds(b, "nothing-received") && bench_finds(b, "frames-discarded"));
	bench_hear(b, good_offer(FROM(SWITCH)));
	assert_healthy(b, "at last");
	bench_free(b);
}

TEST(no_finding_lacks_a_story)
{
	const struct finding_rule *rule;
	size_t rules = 0;

	for (; (rule = finding_rule_at(rules)); rules++) {
		bool told = strcmp(rule->id, "nothing-received") == 0 ||
			    strcmp(rule->id, "frames-discarded") == 0;

		for (size_t i = 0; i < COUNT_OF(stories); i++)
			told |= strcmp(stories[i].id, rule->id) == 0;
		if (!told)
			fail_msg("%s has no story", rule->id);
	}
	/* A port keeps a bit for each. */
	assert_in_range(rules, 30, 64);
}

/*
 * As reported in:
 * https://github.com/NVIDIA/nccl/issues/2383
 */
TEST(a_dscp_is_followed_to_its_priority)
{
	struct bench *b = healthy();

	assert_text(describe_path(VIEW(b), path_of_dscp(VIEW(b), 59)),
		    "DSCP 59 goes to priority 7 by default, class 0 (10%), which is lossy here and "
		    "lossy at the switch. Its ToS is 238.");
	bench_hear_for(b, with_app(good_offer(FROM(SWITCH)), DSCP(59, 3)), SECONDS(1));
	assert_true(path_is_lossless(path_of_dscp(VIEW(b), 59)));
	bench_free(b);
}

static struct text fix_of(const struct bench *b, const char *id)
{
	struct finding finding;

	for (size_t i = 0; findings_next(VIEW(b), b->now, &i, &finding);) {
		if (strcmp(finding.id, id) == 0)
			return finding.fix;
	}
	return text_of("%s is not raised", id);
}

TEST(a_fix_does_not_lead_to_the_next_finding)
{
	static const struct {
		const char *driver, *keys;
		uint8_t pfc;
		struct app_entry entry;
		const char *id, *fix;
	} cases[] = {
		{ "bnxt_en",
		  "app { priority 0 { udp = {4791} } }",
		  BIT(3),
		  { SELECTOR_UDP, 3, 4791 },
		  "roce-lossy",
		  "Set 'app { priority 3 { udp = {4791} } }', or make priority 0 lossless at both "
		  "ends." },
		{ "mlx5_core",
		  "",
		  BIT(3),
		  { SELECTOR_DSCP, 0, 26 },
		  "roce-lossy",
		  "Map dscp 26 (AF31) to priority 3 at the switch, or make priority 0 lossless at "
		  "both ends." },
		{ "mlx5_core",
		  PROFILE "pfc { require = {3} }",
		  BIT(4),
		  { SELECTOR_DSCP, 3, 26 },
		  "pfc-mismatch",
		  "Change the switch port: the policy's guards rule its value out." },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct bench *b = bench_up(cases[i].driver, cases[i].keys);

		set_string(b->nic.rdma.device, sizeof(b->nic.rdma.device), "rocep1s0");
		bench_hear_for(b, with_app(with_pfc(FROM(SWITCH), cases[i].pfc), cases[i].entry),
			       SECONDS(10));
		assert_text(fix_of(b, cases[i].id), cases[i].fix);
		bench_free(b);
	}
}

TEST(untagged_roce_under_pcp_trust_is_not_lossless)
{
	struct bench *b = healthy();

	assert_true(port_roce_lossless(VIEW(b)));
	bench_reload(b, PROFILE "roce { trust = pcp }");
	bench_hear_for(b, good_offer(FROM(SWITCH)), SECONDS(10));
	assert_true(b->nic.values.pfc == BIT(3) && !port_roce_lossless(VIEW(b)));
	bench_free(b);
}

RUN_TESTS(CASE(a_fix_does_not_lead_to_the_next_finding),
	  CASE(untagged_roce_under_pcp_trust_is_not_lossless),
	  CASE(each_finding_is_raised_and_cleared),
	  CASE(hearing_nothing_and_hearing_rubbish_are_told_apart), CASE(no_finding_lacks_a_story),
	  CASE(a_dscp_is_followed_to_its_priority))
