#include "core/findings/findings.h"

#include "core/status/status.h"

static const struct finding_topic *const topics[] = { &findings_of_peer,     &findings_of_offer,
						      &findings_of_roce,     &findings_of_marks,
						      &findings_of_nic,	     &findings_of_gate,
						      &findings_of_counters, &findings_of_path,
						      &findings_of_host };

const struct finding_rule *finding_rule_at(size_t index)
{
	for (size_t t = 0; t < COUNT_OF(topics); t++) {
		if (index < topics[t]->count)
			return &topics[t]->rules[index];
		index -= topics[t]->count;
	}
	return NULL;
}

uint64_t finding_bit(const char *id)
{
	const struct finding_rule *rule;

	for (size_t i = 0; (rule = finding_rule_at(i)); i++) {
		if (strcmp(rule->id, id) == 0)
			return (uint64_t)1 << i;
	}
	return 0;
}

struct text describe_finding_set(uint64_t set)
{
	struct text list = { 0 };
	const struct finding_rule *rule;

	for (size_t i = 0; (rule = finding_rule_at(i)); i++) {
		if (set >> i & 1)
			text_add(&list, "%s%s", list.len ? ", " : "", rule->id);
	}
	return text_of("{%s}", list.s);
}

bool finding_ignored(const struct port_policy *policy, const char *id)
{
	return policy->ignored && policy->ignored & finding_bit(id);
}

bool finding_fix(struct finding *finding, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	text_addv(&finding->fix, format, args);
	va_end(args);
	return true;
}

static bool check(const struct finding_rule *rule, const struct port_view *port, msec_t now,
		  struct finding *finding)
{
	finding->id = rule->id;
	finding->severity = rule->severity;
	finding->evidence.len = finding->fix.len = 0;
	finding->line_kind = LINE_NONE;
	finding->cause = NULL;
	if (!(port->self.policy->dcbx || rule->without_dcbx) || !rule->check(port, now, finding))
		return false;
	finding->accepted = finding_ignored(port->self.policy, rule->id);
	return true;
}

static bool applies(const struct finding_topic *topic, const struct port_view *port)
{
	return !topic->applies || topic->applies(port);
}

bool findings_next(const struct port_view *port, msec_t now, size_t *index, struct finding *finding)
{
	size_t first = 0;

	for (size_t t = 0; t < COUNT_OF(topics); first += topics[t++]->count) {
		while (*index < first + topics[t]->count) {
			const struct finding_rule *rule = &topics[t]->rules[(*index)++ - first];

			if (applies(topics[t], port) && check(rule, port, now, finding))
				return true;
		}
	}
	return false;
}

static void tell(const struct event_sink *events, const struct finding *finding, bool raised)
{
	struct port_event event = { EVENT_CLEARED, LEVEL_INFO, .subject = finding->id };

	if (raised) {
		event.kind = EVENT_FINDING;
		event.level = finding->accepted ? LEVEL_INFO : finding->severity;
	}
	event_tell(events, event, "%s: %s", finding->id, raised ? finding->evidence.s : "cleared");
}

struct raised findings_update(struct raised before, const struct port_view *port,
			      const struct event_sink *events, msec_t now)
{
	struct raised raised = { 0 };
	uint64_t bit = 1;
	struct finding finding;

	for (size_t t = 0; t < COUNT_OF(topics); t++) {
		bool judged = applies(topics[t], port);

		for (size_t i = 0; i < topics[t]->count; i++, bit <<= 1) {
			bool holds = judged && check(&topics[t]->rules[i], port, now, &finding);

			raised.set |= holds ? bit : 0;
			if (holds && finding.severity == LEVEL_ERROR && !finding.accepted)
				raised.errors++;
			finding.id = topics[t]->rules[i].id;
			if ((raised.set ^ before.set) & bit)
				tell(events, &finding, holds);
		}
	}
	return raised;
}

msec_t findings_deadline(const struct port_view *port, msec_t now)
{
	const msec_t moments[] = {
		port->neighbors->count == 0 ? port_heard_by(port) : 0,
		port->neighbors->count == 0 ||
				negotiation_has_reason(port->negotiation, REASON_SILENT) ||
				port_awaits_expected_peer(port, now)
			? port->self.up_since + START_WAIT_LONG
			: 0,
		port->symptoms->pfc_differs_since != NEVER
			? port->symptoms->pfc_differs_since + PFC_CONVERGE_TIME
			: 0,
		port->reconcile->stats.drifts ? port->reconcile->drifted_at + DRIFT_MEMORY : 0,
		port->peer->cee ? port->neighbors->changed_at + START_WAIT : 0,
		port->symptoms->other_agent_until,
		port->symptoms->unstable_until,
		port->symptoms->flap_counts_until[0],
	};

	return first_after(moments, COUNT_OF(moments), now);
}
