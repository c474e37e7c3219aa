/*
 * The first promise: unless the policy or the operator allows it, no write hurts a job. The judge
 * knows of jobs from the world, and of harm from the card.
 */
#include "report/json.h"
#include "support/unit.h"
#include "support/world.h"

#define QUIET_TIME SECONDS(30)
#define PROMPT_TIME SECONDS(45)
/* In this time a job has sent enough to be told from background traffic. */
#define TRAFFIC_TIME 20

static bool runs_job(const struct world *w, const struct member *m, bool link_up)
{
	if (m->job.kind != JOB_TCP)
		return m->job.kind != JOB_NONE;
	return link_up && w->now >= later(m->job.since, m->up_since) + TRAFFIC_TIME;
}

static bool in_use(const struct world *w, const struct member *m, bool link_up)
{
	return runs_job(w, m, link_up) ||
	       (m->record.seen_at && w->now < m->record.seen_at + QUIET_TIME);
}

static bool is_lossless(const struct hardware *hw, uint8_t dscp)
{
	return hw->trusts_dscp && hw->lossless & BIT(hw->dscp[dscp]);
}

static bool tables_disturbed(const struct hardware *from, const struct hardware *to)
{
	for (uint8_t dscp = 0; dscp < DSCP_COUNT; dscp++) {
		if (from->dscp[dscp] != to->dscp[dscp] &&
		    (is_lossless(from, dscp) || is_lossless(to, dscp)))
			return true;
	}
	return from->lossless != to->lossless || from->trusts_dscp != to->trusts_dscp ||
	       memcmp(from->ets.prio_tc, to->ets.prio_tc, PRIORITY_COUNT) != 0;
}

/* Whether the write has changed more than the short list allows, and did not only put it back. */
static bool is_change(const struct world *w, const struct member *m, const struct before *before)
{
	const struct nic_write *write = &w->write;
	struct hardware hw = card_hardware(&m->bench->card);

	if (write->item == ITEM_PFC)
		return write->pfc != before->nic.values.pfc &&
		       write->pfc != m->record.written[ITEM_PFC];
	if (item_is_number(write->item))
		return write->number != m->record.written[write->item] &&
		       write->item != ITEM_BOND_MTU;
	return !m->record.damaged &&
	       (write->item == ITEM_BUFFERS || tables_disturbed(&before->hw, &hw));
}

static void judge_under_job(struct world *w, struct member *m, const struct before *before)
{
	const struct card *card = &m->bench->card;
	struct hardware hw = card_hardware(card);
	struct record *r = &m->record;
	bool surprise = card->fragile && w->write.item == ITEM_ETS && !r->taught;

	w->coverage->written_under_job++;
	RULE(w, m, "job: interrupted",
	     !card->harm_meant || !before->link_up || surprise || r->blind);
	/* A change that began before the job is finished or taken back, which may not interrupt. */
	if (r->changing || card->firmware_failed)
		return;
	RULE(w, m, "job: changed", !is_change(w, m, before));
	RULE(w, m, "job: made lossy",
	     !runs_job(w, m, true) || (r->damaged && !before->link_up) ||
		     !is_lossless(&before->hw, m->job.dscp) || is_lossless(&hw, m->job.dscp));
	if (surprise && before->link_up && !w->error && !r->damaged &&
	    w->now > m->up_since + SECONDS(10)) {
		r->taught = true;
		w->coverage->lessons++;
	}
}

void job_rules_after_write(struct world *w, struct member *m, const struct before *before)
{
	struct record *r = &m->record;

	if (w->settings.disruptive == DISRUPTIVE_ALLOW || r->consent.until ||
	    !in_use(w, m, before->link_up))
		r->changing = true;
	else
		judge_under_job(w, m, before);
	r->damaged |= m->bench->card.firmware_failed || (w->error && w->write.item == ITEM_APP);
	if (!w->error && w->write.item == ITEM_APP && w->write.app.selector == SELECTOR_UDP &&
	    !w->write.remove)
		r->written[ITEM_APP] = BIT(w->write.app.priority);
	if (!w->error && (w->write.item == ITEM_PFC || item_is_number(w->write.item)))
		r->written[w->write.item] =
			w->write.item == ITEM_PFC ? w->write.pfc : w->write.number;
}

void job_rules_step(struct world *w, struct member *m, bool at_rest)
{
	const struct decision *decision = VIEW(m->bench)->upkeep.decision;
	struct record *r = &m->record;
	bool held = decision_held(decision) & decision->differences;

	r->held_since = !held ? 0 : r->held_since ? r->held_since : w->now;
	r->changing &= !at_rest;
	r->damaged &= !at_rest;
	if (m->job.kind == JOB_NONE &&
	    w->now > later(m->job.until, r->listening_since) + PROMPT_TIME && !w->writer)
		RULE(w, m, "job: over", !decision_held_for(decision, HELD_FOR_USE));
}
