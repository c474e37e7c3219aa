#include "tools/probe/sweep.h"

#include "tools/probe/hops.h"
#include "tools/probe/sample.h"

#define GREETINGS 3
/* Where the far host never answers, this many flows are followed as far as hops do. */
#define BLIND_FLOWS 4

enum mark { MARK_DSCP, MARK_ECN, MARK_CNP_DSCP, MARK_COUNT };

static const struct {
	const char *kind;
	enum damage harm;
} marks[MARK_COUNT] = {
	[MARK_DSCP] = { "dscp", HARM_DSCP },
	[MARK_ECN] = { "ecn", HARM_ECN },
	[MARK_CNP_DSCP] = { "cnp-dscp", HARM_DSCP },
};

/* The first probe of a flow that was seen to lose a mark, and where a walk has placed that. */
struct walked {
	bool done;
	struct probe probe;
	struct place place;
};

struct sweep {
	struct trials trials;
	const struct sweep_plan *plan;
	struct probe control; /* it is known to arrive */
	json_t *faults;
	size_t tried, judged;
	struct probe
		arriving[FLOWS_MAX]; /* for each flow that arrives, its largest probe that does */
	size_t arriving_count;
	struct walked walked[FLOWS_MAX][MARK_COUNT];
};

/* Flows that go wrong in the same words are one fault. */
static void add_fault(struct sweep *s, size_t flow, const char *kind, struct place place,
		      const char *message)
{
	json_t *fault = member(s->faults, message);

	if (!fault) {
		fault = json_pack("{ss ss so so si s[]}", "what", kind, "message", message, "after",
				  report_address(&place.after), "before",
				  report_address(&place.before), "silent_hops", place.silent,
				  "source_ports");
		put(s->faults, message, fault);
	}
	json_array_append_new(member(fault, "source_ports"),
			      json_integer(prober_source_port(s->trials.prober, flow)));
}

static struct text describe_place(struct place place)
{
	struct text text = text_of("between %s and %s", describe_address(&place.after).s,
				   describe_address(&place.before).s);

	if (place.silent)
		text_add(&text, ", across %u hop%s no ICMP", place.silent,
			 place.silent == 1 ? " that sends" : "s that send");
	return text;
}

/* A walk that finds nothing leaves the stretch from the last hop that answered to the far host. */
static struct place locate(struct sweep *s, struct probe probe, enum damage harm)
{
	struct place place = walk(&s->trials, s->plan->route, probe, harm);

	if (!place.before.any.sa_family)
		place.before = s->plan->route->destination;
	return place;
}

/* The DSCP of the probes that can show this mark's loss, or -1 for all. */
static int dscp_of(const struct sweep *s, enum mark mark)
{
	if (mark == MARK_ECN)
		return -1;
	return mark == MARK_DSCP ? s->plan->dscp : s->plan->cnp_dscp;
}

static bool loses(const struct sweep *s, enum mark mark, struct probe probe, struct answer answer)
{
	return (dscp_of(s, mark) < 0 || dscp_of(s, mark) == probe.dscp) &&
	       is_harmed(marks[mark].harm, probe, answer);
}

static void walk_marks(struct sweep *s, struct probe probe, struct answer answer)
{
	for (enum mark mark = 0; mark < MARK_COUNT; mark++) {
		struct walked *walked = &s->walked[probe.flow][mark];

		if (!walked->done && loses(s, mark, probe, answer))
			*walked =
				(struct walked){ true, probe, locate(s, probe, marks[mark].harm) };
	}
}

/* One probe for each hop places a harm only if every probe of that kind suffers it. */
static bool walk_holds(const struct sweep *s, const struct walked *walked, enum mark mark)
{
	for (size_t i = 0; walked->done && i < prober_sent(s->trials.prober); i++) {
		const struct exchange *sent = prober_exchange(s->trials.prober, i);

		if (sent->probe.flow == walked->probe.flow &&
		    sent->probe.dscp == walked->probe.dscp &&
		    (sent->probe.large || !walked->probe.large) &&
		    sent->answer.outcome == OUTCOME_ARRIVED &&
		    !loses(s, mark, sent->probe, sent->answer))
			return false;
	}
	return walked->done;
}

static void add_mark_fault(struct sweep *s, const struct exchange *sent, enum mark mark)
{
	size_t flow = sent->probe.flow;
	const struct walked *walked = &s->walked[flow][mark];
	const char *which = walked->probe.large ? " in large packets" : "";
	struct place place = walked->place;
	struct text what = text_of("ECN is cleared");

	if (mark != MARK_ECN)
		what = text_of("%sDSCP %u becomes %u", mark == MARK_CNP_DSCP ? "the CNP's " : "",
			       sent->probe.dscp, sent->answer.dscp);
	if (!walk_holds(s, walked, mark)) {
		struct hops *hops = hops_count_marks(&s->trials, s->plan->route, s->plan->flows,
						     marks[mark].harm, dscp_of(s, mark));

		which = " in some packets";
		place = hops_place(hops, flow);
		hops_free(hops);
	}
	add_fault(s, flow, marks[mark].kind, place,
		  text_of("%s%s %s", what.s, which, describe_place(place).s).s);
}

/* Every answer counts, whatever its probe was sent for, since a policer changes only some. */
static void judge_marks(struct sweep *s, size_t flow)
{
	for (enum mark mark = 0; mark < MARK_COUNT; mark++) {
		for (size_t i = 0; i < prober_sent(s->trials.prober); i++) {
			const struct exchange *sent = prober_exchange(s->trials.prober, i);

			if (sent->probe.flow == flow && loses(s, mark, sent->probe, sent->answer)) {
				add_mark_fault(s, sent, mark);
				break;
			}
		}
	}
}

/* Returns the last answer on the way, if there was any. */
static struct answer locate_loss(struct sweep *s, struct probe probe, const char *kind,
				 const char *what)
{
	struct place place = walk(&s->trials, s->plan->route, probe, HARM_LOSS);
	struct text message =
		text_of("%s get no answer beyond %s", what, describe_address(&place.after).s);

	if (place.before.any.sa_family &&
	    bytes_equal(address_octets(&place.before), address_octets(&s->plan->route->source)))
		message = text_of("this host has no route for %s, or its next hop does not answer",
				  what);
	else if (place.before.any.sa_family)
		message = text_of("%s are rejected by %s, which has no route or a filter", what,
				  describe_address(&place.before).s);
	add_fault(s, probe.flow, kind, place, message.s);
	return place.last;
}

static bool is_stopped(struct answer answer)
{
	return answer.outcome != OUTCOME_SILENT && answer.outcome != OUTCOME_ARRIVED;
}

static void locate_size(struct sweep *s, struct probe large, struct answer answer)
{
	struct place place = locate(s, large, HARM_SIZE);
	struct text message = text_of(
		"large packets of %u octets vanish %s", probe_large_size(s->plan->route),
		place.last.outcome == OUTCOME_ARRIVED ? "only at times, so no hop can be named"
						      : describe_place(place).s);

	if (answer.outcome == OUTCOME_TOO_BIG)
		text_add(&message, "; %s says that the MTU is %u", describe_address(&answer.from).s,
			 answer.mtu);
	add_fault(s, large.flow, "mtu", place, message.s);
}

/*
 * Each of these three returns false if it could not tell. The size or the CNP's marks are blamed
 * only if probes with them are lost while the same flow's plain ones arrive.
 */
static bool try_size(struct sweep *s, struct probe plain)
{
	struct probe large = { plain.flow, plain.dscp, TTL_FULL, true };
	struct answer answer = trials_ask(&s->trials, large, plain);

	if (is_stopped(answer))
		locate_size(s, large, answer);
	else
		walk_marks(s, large, answer);
	s->arriving[s->arriving_count++] = answer.outcome == OUTCOME_ARRIVED ? large : plain;
	return answer.outcome != OUTCOME_SILENT;
}

static bool try_cnp(struct sweep *s, struct probe plain)
{
	struct probe cnp = { plain.flow, s->plan->cnp_dscp, TTL_FULL };
	struct answer answer = trials_ask(&s->trials, cnp, plain);

	if (is_stopped(answer))
		locate_loss(s, cnp, "cnp-loss", "packets with the CNP's marks");
	else
		walk_marks(s, cnp, answer);
	return answer.outcome != OUTCOME_SILENT;
}

static bool try_flow(struct sweep *s, size_t flow)
{
	struct probe plain = { flow, s->plan->dscp, TTL_FULL };
	struct answer answer = trials_ask(&s->trials, plain, s->control);

	if (answer.outcome == OUTCOME_SILENT)
		return false;
	if (is_stopped(answer)) {
		walk_marks(s, plain, locate_loss(s, plain, "loss", "packets"));
		return true;
	}
	walk_marks(s, plain, answer);
	return try_size(s, plain) && try_cnp(s, plain);
}

static bool greet(struct sweep *s)
{
	for (int i = 0; i <= GREETINGS; i++) {
		if (trials_greet(&s->trials, &s->control, i == 0 ? 1 : s->plan->flows))
			return true;
	}
	return false;
}

static void try_blind_flow(struct sweep *s, size_t flow)
{
	struct probe small = { flow, s->plan->dscp, TTL_FULL };

	walk_marks(s, small, locate_loss(s, small, "loss", "packets"));
}

static json_t *describe_plan(const struct sweep_plan *plan)
{
	const struct route *route = plan->route;

	return json_pack("{so so so si si si si}", "interface", report_string(route->interface.s),
			 "source", report_address(&route->source), "destination",
			 report_address(&route->destination), "flows", (int)plan->flows, "dscp",
			 plan->dscp, "cnp_dscp", plan->cnp_dscp, "packet_size",
			 probe_large_size(route));
}

static void try_flows(struct sweep *s, bool answers)
{
	size_t flows = answers ? s->plan->flows : smaller(s->plan->flows, BLIND_FLOWS);

	for (size_t flow = 0; flow < flows && !*prober_stopped(s->trials.prober); flow++) {
		if (s->plan->show_progress)
			fprintf(stderr, "\rflow %zu of %zu, %zu faults so far", flow + 1, flows,
				json_object_size(s->faults));
		s->tried++;
		if (answers)
			s->judged += try_flow(s, flow);
		else
			try_blind_flow(s, flow);
	}
}

static void judge_random_loss(struct sweep *s, json_t *result)
{
	struct hops *hops = hops_count(&s->trials, s->plan->route, s->plan->flows);
	struct place place;

	for (size_t flow = 0; flow < s->plan->flows; flow++) {
		if (hops_place_loss(hops, flow, &place))
			add_fault(s, flow, "random-loss", place,
				  text_of("some packets are lost %s", describe_place(place).s).s);
	}
	put(result, "hops", hops_report(hops));
	put(result, "arrived_in_a_row", json_integer((json_int_t)s->trials.far.streak));
	hops_free(hops);
}

json_t *sweep_run(struct prober *prober, const struct sweep_plan *plan)
{
	struct sweep s = { { prober }, plan, { 0, plan->dscp, TTL_FULL }, json_object() };
	json_t *result = describe_plan(plan);
	json_t *faults = json_array();
	bool answers = greet(&s);
	const char *message;
	json_t *fault;

	try_flows(&s, answers);
	sample_loss(&s.trials, s.arriving, s.arriving_count, plan->show_progress);
	if (plan->show_progress)
		fputs("\r\033[K", stderr);
	for (size_t flow = 0; flow < plan->flows; flow++)
		judge_marks(&s, flow);
	judge_random_loss(&s, result);
	trials_clear(&s.trials);
	json_object_foreach(s.faults, message, fault)
		json_array_append(faults, fault);
	json_decref(s.faults);
	json_object_update_new(
		result,
		json_pack("{sb si si si so so}", "answered", answers, "tried", (int)s.tried,
			  "judged", (int)s.judged, "packets", (int)prober_sent(prober), "stopped",
			  report_string(*prober_stopped(prober) ? prober_stopped(prober) : NULL),
			  "faults", faults));
	return result;
}

bool sweep_passed(const json_t *result)
{
	return number_of(result, "judged") == number_of(result, "flows") &&
	       number_of(result, "arrived_in_a_row") >= STREAK_NEEDED &&
	       json_array_size(member(result, "faults")) == 0;
}
