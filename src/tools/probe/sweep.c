#include "tools/probe/sweep.h"

#include "tools/probe/hops.h"
#include "tools/probe/sample.h"

#define GREETINGS 3
/* Where the far host never answers, this many flows are followed as far as hops do. */
#define BLIND_FLOWS 4

struct sweep {
	struct trials trials;
	const struct sweep_plan *plan;
	struct probe control; /* it is known to arrive */
	json_t *faults;
	size_t tried, judged;
	struct probe
		arriving[FLOWS_MAX]; /* for each flow that arrives, its largest probe that does */
	size_t arriving_count;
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
static void locate(struct sweep *s, struct probe probe, enum damage harm, const char *kind,
		   const char *what, const char *detail)
{
	const struct route *route = s->plan->route;
	struct place place = walk(&s->trials, route, probe, harm);
	struct text where = text_of("only at times, so no hop can be named");

	if (!place.before.any.sa_family)
		place.before = route->destination;
	if (place.last.outcome != OUTCOME_ARRIVED || is_harmed(harm, probe, place.last))
		where = describe_place(place);
	add_fault(s, probe.flow, kind, place, text_of("%s %s%s", what, where.s, detail).s);
}

static void judge_marks(struct sweep *s, struct probe probe, struct answer answer)
{
	if (is_harmed(HARM_DSCP, probe, answer))
		locate(s, probe, HARM_DSCP, "dscp",
		       text_of("DSCP %u becomes %u", probe.dscp, answer.dscp).s, "");
	if (is_harmed(HARM_ECN, probe, answer))
		locate(s, probe, HARM_ECN, "ecn", "ECN is cleared", "");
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
	struct text detail = { 0 };

	if (answer.outcome == OUTCOME_TOO_BIG)
		detail = text_of("; %s says that the MTU is %u", describe_address(&answer.from).s,
				 answer.mtu);
	locate(s, large, HARM_SIZE, "mtu",
	       text_of("large packets of %u octets vanish", probe_large_size(s->plan->route)).s,
	       detail.s);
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
	s->arriving[s->arriving_count++] = answer.outcome == OUTCOME_ARRIVED ? large : plain;
	return answer.outcome != OUTCOME_SILENT;
}

static bool try_cnp(struct sweep *s, struct probe plain)
{
	struct probe cnp = { plain.flow, s->plan->cnp_dscp, TTL_FULL };
	struct answer answer = trials_ask(&s->trials, cnp, plain);

	if (is_stopped(answer))
		locate_loss(s, cnp, "cnp-loss", "packets with the CNP's marks");
	else if (is_harmed(HARM_DSCP, cnp, answer))
		locate(s, cnp, HARM_DSCP, "cnp-dscp",
		       text_of("the CNP's DSCP %u becomes %u", cnp.dscp, answer.dscp).s, "");
	return answer.outcome != OUTCOME_SILENT;
}

static bool try_flow(struct sweep *s, size_t flow)
{
	struct probe plain = { flow, s->plan->dscp, TTL_FULL };
	struct answer answer = trials_ask(&s->trials, plain, s->control);

	if (answer.outcome == OUTCOME_SILENT)
		return false;
	if (is_stopped(answer)) {
		locate_loss(s, plain, "loss", "packets");
		return true;
	}
	judge_marks(s, plain, answer);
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

	judge_marks(s, small, locate_loss(s, small, "loss", "packets"));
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
