#include "tools/probe/sweep.h"

#include "tools/probe/walk.h"

#define HOST_PATIENCE 5
#define GREETINGS 3
/* Where the far host never answers, this many flows are followed as far as hops do. */
#define BLIND_FLOWS 4

struct sweep {
	struct prober *prober;
	const struct sweep_plan *plan;
	struct probe control; /* it is known to arrive */
	json_t *faults;
	size_t tried, judged;
};

static json_t *address_or_null(const union address *address)
{
	return address->any.sa_family ? json_string(describe_address(address).s) : json_null();
}

/* Flows that go wrong in the same words are one fault. */
static void add_fault(struct sweep *s, size_t flow, const char *kind, struct place place,
		      const char *message)
{
	json_t *fault = member(s->faults, message);

	if (!fault) {
		fault = json_pack("{ss ss so so si s[]}", "what", kind, "message", message, "after",
				  address_or_null(&place.after), "before",
				  address_or_null(&place.before), "silent_hops", place.silent,
				  "source_ports");
		put(s->faults, message, fault);
	}
	json_array_append_new(member(fault, "source_ports"),
			      json_integer(prober_source_port(s->prober, flow)));
}

/* A walk that finds nothing leaves the stretch from the last hop that answered to the far host. */
static void locate(struct sweep *s, struct probe probe, enum damage harm, const char *kind,
		   const char *what, const char *detail)
{
	const struct route *route = s->plan->route;
	struct place place = walk(s->prober, route, probe, harm);
	struct text message = text_of("%s ", what);

	if (!place.before.any.sa_family)
		place.before = route->destination;
	if (place.last.outcome == OUTCOME_ARRIVED && !is_harmed(harm, probe, place.last))
		text_add(&message, "only at times, so no hop can be named");
	else
		text_add(&message, "between %s and %s", describe_address(&place.after).s,
			 describe_address(&place.before).s);
	if (place.silent)
		text_add(&message, ", across %u hop%s no ICMP", place.silent,
			 place.silent == 1 ? " that sends" : "s that send");
	add_fault(s, probe.flow, kind, place, text_of("%s%s", message.s, detail).s);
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
	struct place place = walk(s->prober, s->plan->route, probe, HARM_LOSS);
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

/* Each of these two returns false if it could not tell. */
static bool try_cnp(struct sweep *s, size_t flow)
{
	struct probe cnp = { flow, s->plan->cnp_dscp, TTL_FULL };
	struct answer answer = prober_ask(s->prober, cnp, &s->control, HOST_PATIENCE);

	if (is_stopped(answer))
		locate_loss(s, cnp, "cnp-loss", "packets with the CNP's marks");
	else if (is_harmed(HARM_DSCP, cnp, answer))
		locate(s, cnp, HARM_DSCP, "cnp-dscp",
		       text_of("the CNP's DSCP %u becomes %u", cnp.dscp, answer.dscp).s, "");
	return answer.outcome != OUTCOME_SILENT;
}

/* Each answer may cost a second, so the small probe goes only if the large one does not arrive. */
static bool try_flow(struct sweep *s, size_t flow)
{
	struct probe large = { flow, s->plan->dscp, TTL_FULL, true };
	struct probe small = { flow, s->plan->dscp, TTL_FULL };
	struct answer of_large = prober_ask(s->prober, large, &s->control, HOST_PATIENCE);
	struct answer answer = is_stopped(of_large)
				       ? prober_ask(s->prober, small, &s->control, HOST_PATIENCE)
				       : of_large;

	if (answer.outcome == OUTCOME_SILENT)
		return false;
	if (is_stopped(answer)) {
		locate_loss(s, small, "loss", "packets");
		return true;
	}
	judge_marks(s, small, answer);
	if (is_stopped(of_large))
		locate_size(s, large, of_large);
	return try_cnp(s, flow);
}

static bool greet(struct sweep *s)
{
	if (prober_ask(s->prober, s->control, NULL, 1).outcome == OUTCOME_ARRIVED)
		return true;
	for (int i = 0; i < GREETINGS; i++) {
		if (prober_ask_all(s->prober, &s->control))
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
			 "source", address_or_null(&route->source), "destination",
			 address_or_null(&route->destination), "flows", (int)plan->flows, "dscp",
			 plan->dscp, "cnp_dscp", plan->cnp_dscp, "packet_size",
			 probe_large_size(route));
}

json_t *sweep_run(struct prober *prober, const struct sweep_plan *plan)
{
	struct sweep s = { prober, plan, { 0, plan->dscp, TTL_FULL }, json_object() };
	json_t *result = describe_plan(plan);
	json_t *faults = json_array();
	bool answers = greet(&s);
	size_t flows = answers ? plan->flows : smaller(plan->flows, BLIND_FLOWS);
	const char *message;
	json_t *fault;

	for (size_t flow = 0; flow < flows && !*prober_stopped(prober); flow++) {
		if (plan->show_progress)
			fprintf(stderr, "\rflow %zu of %zu, %zu faults so far", flow + 1, flows,
				json_object_size(s.faults));
		s.tried++;
		if (answers)
			s.judged += try_flow(&s, flow);
		else
			try_blind_flow(&s, flow);
	}
	if (plan->show_progress)
		fputs("\r\033[K", stderr);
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
	       json_array_size(member(result, "faults")) == 0;
}
