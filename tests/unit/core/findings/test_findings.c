/* Every finding is raised by its cause on a healthy port, and cleared by its cure. */
#include <stdlib.h>

#include "core/findings/chain.h"
#include "core/findings/qos_path.h"
#include "support/stories.h"
#include "support/unit.h"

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
		fail_msg("%s: %s: %s", story, finding_name(finding.id), finding.evidence.s);
}

static struct bench *healthy(void)
{
	struct bench *b = bench_new("mlx5_core");

	b->nic.settings.has = ITEM_BIT(ITEM_PAUSE) | ITEM_BIT(ITEM_ECN_NP) | ITEM_BIT(ITEM_ECN_RP) |
			      ITEM_BIT(ITEM_TOS) | ITEM_BIT(ITEM_ROCE_MODE) |
			      ITEM_BIT(ITEM_BUFFERS);
	b->nic.settings.buffers = (struct buffers){ { [3] = 1 }, { 262144, 262144 } };
	b->nic.settings.number[ITEM_ROCE_MODE] = 2;
	b->nic.speed = 100000;
	b->nic.path_known = b->nic.reach_known = b->nic.rdma_active = b->nic.has_gid = true;
	b->nic.pcie_width = b->nic.pcie_width_max = 16;
	b->nic.direct_mtu = 1500;
	b->nic.rdma = (struct rdma_port){ "roce0", 1 };
	bench_start(b, PROFILE);
	bench_hear_for(b, good_offer(FROM(SWITCH)), SECONDS(40));
	assert_healthy(b, "at first");
	return b;
}

static struct bench *played(const struct story *s, const char *more_keys)
{
	struct bench *b = healthy();
	struct lldpdu *offer = good_offer(FROM(SWITCH));

	bench_reload(b, text_of("%s %s", s->keys, more_keys).s);
	if (s->frame)
		s->frame(offer);
	if (s->cause)
		s->cause(b, true);
	bench_hear_for(b, offer, SECONDS(10));
	/* Some stories load a policy of their own. */
	if (!strstr(b->keys.s, more_keys))
		bench_reload(b, text_of("%s %s", b->keys.s, more_keys).s);
	return b;
}

TEST(each_finding_is_raised_and_cleared)
{
	for (const struct story *s = stories; s < stories + story_count; s++) {
		struct bench *b = played(s, "");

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

static void assert_told_as_found(const struct bench *b, const char *story)
{
	struct finding finding;
	unsigned found = 0;
	unsigned errors = 0;

	for (size_t i = 0; findings_next(VIEW(b), b->now, &i, &finding); found++)
		errors += finding.severity == LEVEL_ERROR && !finding.accepted;
	if (found != b->findings_told || errors != VIEW(b)->errors)
		fail_msg("%s: %u findings and %u errors, but %u and %u were told", story, found,
			 errors, b->findings_told, VIEW(b)->errors);
}

/* A frame that leaves the offer as it was has only some of the findings judged again. */
TEST(the_log_keeps_up_with_each_frame)
{
	for (const struct story *s = stories; s < stories + story_count; s++) {
		struct bench *b = played(s, "");
		struct lldpdu *offer = good_offer(FROM(SWITCH));

		bench_hear(b, with_ttl(offer, 100));
		assert_told_as_found(b, s->id);
		if (s->frame)
			s->frame(offer);
		bench_hear(b, with_ttl(offer, 110));
		assert_told_as_found(b, s->id);
		bench_free(b);
	}
}

TEST(a_neighbour_that_only_changes_its_name_is_judged_at_once)
{
	static const char *const names[] = { "leaf1", "leaf2", "leaf1" };
	struct bench *b = healthy();
	struct lldpdu *offer = good_offer(FROM(SWITCH));

	bench_reload(b, PROFILE "expect { peer = leaf1 }");
	offer->present |= BIT(TLV_SYSTEM_NAME);
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		offer->system_name = bytes_of_string(names[i]);
		bench_hear(b, offer);
		assert_int_equal(VIEW(b)->errors, i == 1);
		assert_told_as_found(b, names[i]);
	}
	bench_free(b);
}

/* Frees the bench. `raised` gets its findings. */
static struct chain judged(struct bench *b, struct finding_set *raised)
{
	struct finding_list findings = findings_by_cause(VIEW(b), b->now);
	struct chain chain;

	chain_judge(&chain, VIEW(b), &findings, b->now);
	for (size_t i = 0; i < findings.count; i++)
		finding_set_put(raised, findings.finding[i].id, true);
	free(findings.finding);
	bench_free(b);
	return chain;
}

TEST(a_healthy_port_has_evidence_for_every_link)
{
	struct bench *b = healthy();
	struct chain chain;

	b->nic.reach_known = true;
	b->nic.way_ipv4.outcome = LOOKUP_SUBNET;
	bench_read(b, false);
	chain = judged(b, &(struct finding_set){ 0 });
	for (enum chain_link link = 0; link < CHAIN_LENGTH; link++) {
		if (chain.link[link].state != STATE_PROVEN || !chain.link[link].evidence.len)
			fail_msg("%s: %s", chain_link_name(link), chain.link[link].evidence.s);
	}
	assert_true(chain.ready);
}

TEST(the_policy_has_the_last_word_on_each_finding_and_expect_has_none)
{
	for (const struct story *s = stories; s < stories + story_count; s++) {
		struct finding_set raised = { 0 };
		bool ready = judged(played(s, ""), &raised).ready;
		struct text all = describe_finding_set(raised);

		if (judged(played(s, text_of("fail = %s", s->id).s), &raised).ready)
			fail_msg("%s passes although it is to fail", s->id);
		if (!judged(played(s, text_of("warn = %s", all.s).s), &raised).ready ||
		    !judged(played(s, text_of("ignore = %s", all.s).s), &raised).ready)
			fail_msg("%s: %s cannot be lived with", s->id, all.s);
		if (strstr(s->keys, PROFILE) && !strstr(s->keys, "expect") &&
		    judged(played(s, "expect {}"), &raised).ready != ready)
			fail_msg("'expect' changes the verdict of %s", s->id);
	}
}

TEST(a_link_without_evidence_blocks_although_no_finding_is_raised)
{
	struct finding_set raised = { 0 };
	struct bench *b = healthy();
	struct chain chain;

	bench_link(b, false);
	bench_reload(b, PROFILE "expect { peer-port = \"swp*\" }");
	bench_link(b, true);
	bench_wait(b, SECONDS(5));
	chain = judged(b, &raised);
	assert_text(describe_finding_set(raised), "{}");
	assert_true(!chain.ready && chain.link[CHAIN_NEIGHBOR].state == STATE_UNKNOWN);
}

/* The daemon tells a new port these from its own files and from the other ports. */
static void kill_and_start(struct bench *b)
{
	const struct sibling sibling = *VIEW(b)->sibling;
	const struct faults faults = *VIEW(b)->faults;
	const struct text routes =
		text_of("%s", VIEW(b)->restore_routes ? VIEW(b)->restore_routes : "");

	bench_restart(b, b->keys.s);
	port_set_sibling(b->port, sibling);
	port_recall_faults(b->port, &faults);
	port_set_lost_routes(b->port, routes.s);
}

static void reload_unchanged(struct bench *b)
{
	bench_reload(b, b->keys.s);
}

/* The story is played twice, and only one of its ports is disturbed. */
static void compare_with_twin(const struct story *s, const char *more_keys, msec_t after,
			      void (*disturb)(struct bench *b))
{
	struct bench *twins[] = { healthy(), healthy() };
	struct lldpdu *offer = good_offer(FROM(SWITCH));

	if (s->frame)
		s->frame(offer);
	for (size_t i = 0; i < COUNT_OF(twins); i++) {
		bench_reload(
			twins[i],
			text_of("%s %s", s->keys, strstr(s->keys, "observe") ? "" : more_keys).s);
		if (s->cause)
			s->cause(twins[i], true);
		bench_hear_for(twins[i], offer, after);
	}
	disturb(twins[1]);
	for (unsigned second = 0; second < 45; second++) {
		if (strcmp(bench_verdict(twins[0]).s, bench_verdict(twins[1]).s) != 0)
			fail_msg("%s, '%s', %s after %u s: %u s later it is '%s', not '%s'", s->id,
				 twins[0]->keys.s,
				 disturb == kill_and_start ? "restarted" : "reloaded",
				 (unsigned)(after / 1000), second, bench_verdict(twins[1]).s,
				 bench_verdict(twins[0]).s);
		for (size_t i = 0; i < COUNT_OF(twins); i++) {
			if (second == 28)
				bench_hear(twins[i], offer);
			bench_wait(twins[i], SECONDS(1));
		}
	}
	bench_free(twins[0]);
	bench_free(twins[1]);
}

TEST(neither_a_restart_nor_a_reload_changes_the_verdict_of_any_story)
{
	static const msec_t moments[] = { SECONDS(3), SECONDS(10), SECONDS(100) };

	for (const struct story *s = stories; s < stories + story_count; s++) {
		for (size_t i = 0; i < COUNT_OF(moments); i++) {
			compare_with_twin(s, "", moments[i], kill_and_start);
			compare_with_twin(s, "observe = true", moments[i], kill_and_start);
			compare_with_twin(s, "", moments[i], reload_unchanged);
		}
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

TEST(a_switch_that_was_heard_before_is_given_its_interval)
{
	struct bench *b = bench_up("bnxt_en", "");
	struct finding finding;

	bench_hear(b, FROM(SWITCH));
	bench_link(b, false);
	bench_link(b, true);
	bench_wait(b, SECONDS(30));
	assert_false(bench_finds(b, "nothing-received"));
	bench_wait(b, SECONDS(6));
	assert_true(bench_finds(b, "nothing-received") && b->findings_told == 1);
	for (size_t i = 0; findings_next(VIEW(b), b->now, &i, &finding);)
		assert_null(strstr(finding.line.s, "niccli"));
	bench_free(b);
}

TEST(no_finding_lacks_a_story)
{
	/* These have tests of their own, and those of the host are in tests/netns and tests/vm. */
	static const enum finding_id elsewhere[] = {
		FINDING_NOTHING_RECEIVED, FINDING_FRAMES_DISCARDED, FINDING_PORT_MISSING,
		FINDING_PORT_LENT,	  FINDING_PORT_UNMANAGED,   FINDING_NO_ROCE_PORT,
		FINDING_AGENT_STALLED,	  FINDING_POLICY_STALE,	    FINDING_STATE_UNSAVED,
	};

	for_each_finding_id(id) {
		bool told = false;

		for (size_t i = 0; i < COUNT_OF(elsewhere); i++)
			told |= elsewhere[i] == id;
		for (size_t i = 0; i < story_count; i++)
			told |= finding_named(stories[i].id) == id;
		if (!told)
			fail_msg("%s has no story", finding_name(id));
	}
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
		if (strcmp(finding_name(finding.id), id) == 0)
			return finding.line_kind ? finding.line : finding.fix;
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
		  "port \"eth0\" { app { priority 3 { udp = {4791} } } }" },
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
		  "Change the switch port: the policy's 'require' or 'allow' rules its value "
		  "out." },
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

TEST(a_mismatch_and_the_neighbours_name_outlive_the_neighbour_and_a_restart)
{
	struct bench *b = bench_up("mlx5_core", PROFILE "willing = false");

	bench_hear_for(b, with_pfc(FROM(SWITCH), BIT(4)), SECONDS(10));
	bench_wait(b, SECONDS(600));
	assert_true(VIEW(b)->neighbors->count == 0 && bench_finds(b, "pfc-mismatch"));
	assert_contains(describe_neighbor(VIEW(b)->neighbors->last).s, "swp1");
	bench_restart(b, PROFILE "willing = false");
	bench_wait(b, SECONDS(10));
	assert_true(bench_finds(b, "pfc-mismatch"));
	bench_hear(b, with_pfc(FROM(SWITCH), BIT(3)));
	assert_false(bench_finds(b, "pfc-mismatch"));
	bench_free(b);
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

RUN_TESTS(CASE(a_mismatch_and_the_neighbours_name_outlive_the_neighbour_and_a_restart),
	  CASE(a_fix_does_not_lead_to_the_next_finding),
	  CASE(untagged_roce_under_pcp_trust_is_not_lossless),
	  CASE(each_finding_is_raised_and_cleared),
	  CASE(a_neighbour_that_only_changes_its_name_is_judged_at_once),
	  CASE(the_log_keeps_up_with_each_frame), CASE(a_healthy_port_has_evidence_for_every_link),
	  CASE(the_policy_has_the_last_word_on_each_finding_and_expect_has_none),
	  CASE(a_link_without_evidence_blocks_although_no_finding_is_raised),
	  CASE(neither_a_restart_nor_a_reload_changes_the_verdict_of_any_story),
	  CASE(hearing_nothing_and_hearing_rubbish_are_told_apart), CASE(no_finding_lacks_a_story),
	  CASE(a_switch_that_was_heard_before_is_given_its_interval),
	  CASE(a_dscp_is_followed_to_its_priority))
