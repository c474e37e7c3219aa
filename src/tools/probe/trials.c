#include "tools/probe/trials.h"

#include <stdlib.h>

#include "util/alloc.h"

/* Nine doublings make this 1.1 s, which just suits Linux's default of one answer a second. */
#define REST_MIN 2150
#define SLOWNESS_OF_LINUX 9
#define SLOWNESS_MAX 11
#define GREETING_WAIT (REST_MIN << SLOWNESS_OF_LINUX)
#define ANSWER_WAIT 100000
/* A probe's answer may be so much later than those of its witnesses. */
#define STRAGGLER_WAIT 20000

#define WITNESSES 4
#define WITNESSES_NEEDED 2
/*
 * A lost probe costs no token, so a kind of probe that seems to be blocked is sent in volleys. Even
 * a path that loses every other packet loses the first probe and two volleys once in 2^25 times.
 */
#define VOLLEY 12
#define LOSSES_NEEDED 3

/* Copies of one probe that were sent together. */
struct volley {
	const struct answer *answer[FLOWS_MAX];
	size_t count;
};

void trials_clear(struct trials *t)
{
	free(t->log);
}

bool trials_reach_far_host(const struct trials *t, uint8_t ttl)
{
	return ttl > (t->reached ? t->routers : HOPS_MAX);
}

struct lane *trials_lane(struct trials *t, uint8_t ttl)
{
	return trials_reach_far_host(t, ttl) ? &t->far : &t->hop[ttl - 1];
}

static void note_distance(struct trials *t, struct answer answer)
{
	if (answer.outcome != OUTCOME_ARRIVED)
		return;
	t->routers = (uint8_t)smaller(t->reached ? t->routers : HOPS_MAX, answer.routers);
	t->reached = true;
}

static void send_volley(struct trials *t, struct volley *volley, struct probe probe, size_t count)
{
	while (volley->count < count)
		volley->answer[volley->count++] = prober_send(t->prober, probe);
}

static size_t count_answers(const struct volley *volley)
{
	size_t answered = 0;

	for (size_t i = 0; i < volley->count; i++)
		answered += volley->answer[i]->outcome != OUTCOME_SILENT;
	return answered;
}

static struct answer first_answer(const struct volley *volley)
{
	for (size_t i = 0; i < volley->count; i++) {
		if (volley->answer[i]->outcome != OUTCOME_SILENT)
			return *volley->answer[i];
	}
	return (struct answer){ OUTCOME_SILENT };
}

/* Until a probe has its answer, or enough of the witnesses have theirs. */
static void await(struct trials *t, const struct volley *probes, const struct volley *witnesses,
		  usec_t duration)
{
	usec_t until = prober_now() + duration;

	while (count_answers(probes) == 0 &&
	       !(witnesses && count_answers(witnesses) >= WITNESSES_NEEDED) &&
	       prober_receive(t->prober, until))
		continue;
}

bool trials_greet(struct trials *t, struct probe *probe, size_t flows)
{
	usec_t until = prober_now() + GREETING_WAIT;
	struct volley all = { .count = flows };

	for (probe->flow = 0; probe->flow < flows; probe->flow++)
		all.answer[probe->flow] = prober_send(t->prober, *probe);
	t->far.last_sent = prober_now();
	t->far.due = t->far.last_sent + REST_MIN;
	while (prober_receive(t->prober, until)) {
		for (probe->flow = 0; probe->flow < flows; probe->flow++) {
			note_distance(t, *all.answer[probe->flow]);
			if (t->reached)
				return true;
		}
	}
	return false;
}

/*
 * A loss shows that the hop has tokens to spare. If witnesses were sent and there was no loss, the
 * hop limits its answers or is slow with them. The next trial waits for the tokens that were spent.
 */
static void set_pace(struct lane *lane, enum outcome outcome, bool witnessed, size_t answers)
{
	if (outcome == OUTCOME_LOST)
		lane->slowness -= lane->slowness > 0;
	else if (witnessed)
		lane->slowness += lane->slowness < SLOWNESS_MAX;
	lane->due = lane->last_sent +
		    ((usec_t)REST_MIN << lane->slowness) * larger(1, smaller(answers, WITNESSES));
}

static struct trial run_trial(struct trials *t, struct probe probe, size_t copies,
			      struct probe witness)
{
	struct lane *lane = trials_lane(t, probe.ttl);
	struct volley probes = { 0 };
	struct volley witnesses = { 0 };
	struct answer verdict;
	usec_t start;
	usec_t rest;

	while (prober_receive(t->prober, lane->due))
		continue;
	start = prober_now();
	rest = start - lane->last_sent;
	send_volley(t, &probes, probe, copies);
	lane->last_sent = prober_now();
	await(t, &probes, NULL, earlier(((usec_t)REST_MIN << lane->slowness) / 4, ANSWER_WAIT));
	if (count_answers(&probes) == 0) {
		send_volley(t, &witnesses, witness, WITNESSES);
		lane->last_sent = prober_now();
		await(t, &probes, &witnesses, ANSWER_WAIT);
		await(t, &probes, NULL, count_answers(&witnesses) ? STRAGGLER_WAIT : 0);
	}
	verdict = first_answer(&probes);
	if (verdict.outcome == OUTCOME_SILENT) {
		verdict.from = first_answer(&witnesses).from;
		if (count_answers(&witnesses) >= WITNESSES_NEEDED &&
		    lane->last_sent - start <= rest)
			verdict.outcome = OUTCOME_LOST;
	}
	note_distance(t, verdict);
	set_pace(lane, verdict.outcome, witnesses.count > 0,
		 count_answers(&probes) + count_answers(&witnesses));
	return (struct trial){ probe, probes.answer[0], verdict };
}

/* A trial that the time limit has cut off says nothing. */
static void record(struct trials *t, struct trial trial)
{
	struct lane *lane = trials_lane(t, trial.probe.ttl);

	if (*prober_stopped(t->prober))
		return;
	if (t->count == t->room)
		t->log = resize(t->log, t->room = 2 * t->room + FLOWS_MAX, sizeof(*t->log));
	t->log[t->count++] = trial;
	lane->tried++;
	lane->lost += trial.verdict.outcome == OUTCOME_LOST;
	lane->streak = trial.verdict.outcome > OUTCOME_LOST ? lane->streak + 1 : 0;
}

void trials_sample(struct trials *t, struct probe probe, struct probe witness)
{
	record(t, run_trial(t, probe, 1, witness));
}

/* What never gets through is no sample of random loss, and no reason to slow down. */
static void forget(struct trials *t, struct lane *lane, const struct lane *before, size_t count)
{
	t->count = count;
	lane->tried = before->tried;
	lane->lost = before->lost;
	lane->streak = before->streak;
	lane->slowness = (unsigned)smaller(lane->slowness, before->slowness);
	lane->due = earlier(lane->due,
			    lane->last_sent + ((usec_t)REST_MIN << lane->slowness) * WITNESSES);
}

struct answer trials_ask(struct trials *t, struct probe probe, struct probe witness)
{
	struct lane *lane = trials_lane(t, probe.ttl);
	const struct lane before = *lane;
	size_t logged = t->count;
	struct answer answer = { OUTCOME_SILENT };
	unsigned losses = 0;
	bool last = false;

	while (!last && answer.outcome <= OUTCOME_LOST && losses < LOSSES_NEEDED) {
		unsigned slowness = lane->slowness;
		struct trial trial = run_trial(t, probe, losses ? VOLLEY : 1, witness);
		/* A router that sends no ICMP is common, and is not waited for as long. */
		bool hopeless = probe.ttl != TTL_FULL && !trial.verdict.from.any.sa_family;

		if (losses == 0)
			record(t, trial);
		answer = trial.verdict;
		losses += answer.outcome == OUTCOME_LOST;
		last = *prober_stopped(t->prober) ||
		       (answer.outcome == OUTCOME_SILENT &&
			slowness >= (hopeless ? SLOWNESS_OF_LINUX : SLOWNESS_MAX));
	}
	if (answer.outcome != OUTCOME_ARRIVED && answer.outcome != OUTCOME_EXPIRED)
		forget(t, lane, &before, logged);
	if (answer.outcome > OUTCOME_LOST || losses == LOSSES_NEEDED)
		return answer;
	return (struct answer){ OUTCOME_SILENT };
}
