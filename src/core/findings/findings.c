#include "core/findings/findings.h"

#include "core/status/status.h"

static const struct finding_topic *const topics[] = { &findings_of_peer, &findings_of_roce,
						      &findings_of_nic, &findings_of_counters };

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

bool finding_fix_by_writing(struct finding *finding, const struct port *port, const char *fix)
{
	return finding_fix(finding, "%s%s", fix,
			   port->policy.observe_forced ? " Also start dcbxd without --observe."
						       : "");
}

static bool check(const struct finding_rule *rule, const struct port *port, msec_t now,
		  struct finding *finding)
{
	finding->id = rule->id;
	finding->severity = rule->severity;
	finding->evidence.len = finding->fix.len = 0;
	if (!rule->check(port, now, finding))
		return false;
	finding->accepted = finding_ignored(&port->policy, rule->id);
	return true;
}

bool findings_next(const struct port *port, msec_t now, size_t *index, struct finding *finding)
{
	const struct finding_rule *rule;

	while ((rule = finding_rule_at(*index))) {
		++*index;
		if (check(rule, port, now, finding))
			return true;
	}
	return false;
}

static void update_one(struct port *port, const struct finding_rule *rule, uint64_t bit, msec_t now)
{
	struct finding finding;
	bool raised = check(rule, port, now, &finding);

	if (raised == ((port->findings & bit) != 0))
		return;
	port->findings ^= bit;
	if (raised)
		port_tell(port,
			  (struct port_event){ EVENT_FINDING,
					       finding.accepted ? LEVEL_INFO : finding.severity,
					       .subject = rule->id },
			  "%s: %s", rule->id, finding.evidence.s);
	else
		port_tell(port,
			  (struct port_event){ EVENT_CLEARED, LEVEL_INFO, .subject = rule->id },
			  "%s: cleared", rule->id);
}

void findings_update(struct port *port, msec_t now)
{
	uint64_t bit = 1;

	for (size_t t = 0; t < COUNT_OF(topics); t++) {
		for (size_t i = 0; i < topics[t]->count; i++, bit <<= 1)
			update_one(port, &topics[t]->rules[i], bit, now);
	}
}

msec_t findings_deadline(const struct port *port, msec_t now)
{
	const msec_t moments[] = {
		port->neighbors.count == 0 ? port_heard_by(port) : 0,
		port_has_reason(port, REASON_SILENT) ? port->up_since + START_WAIT_LONG : 0,
		port->pfc_differs_since != NEVER ? port->pfc_differs_since + PFC_CONVERGE_TIME : 0,
		port->reconcile.stats.drifts ? port->reconcile.drifted_at + DRIFT_MEMORY : 0,
		port->peer.cee ? port->neighbors.changed_at + START_WAIT : 0,
		port->other_agent_until,
		port->unstable_until,
	};

	return first_after(moments, COUNT_OF(moments), now);
}
