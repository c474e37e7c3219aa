#include "core/findings/findings.h"

#include "core/findings/qos_path.h"

static const struct finding_topic *const topics[] = {
	&findings_of_peer,	  &findings_of_offer,	&findings_of_marks,    &findings_of_roce,
	&findings_of_switch_port, &findings_of_buffers, &findings_of_rdma,     &findings_of_nic,
	&findings_of_gate,	  &findings_of_faults,	&findings_of_counters, &findings_of_parts,
	&findings_of_path,	  &findings_of_reach,	&findings_of_routes,
};

void finding_treat(struct finding *finding, const struct port_policy *policy)
{
	if (policy_treats(policy, finding->id, TREAT_FAIL))
		finding->severity = LEVEL_ERROR;
	finding->breaks = finding->severity == LEVEL_ERROR;
	if (policy_treats(policy, finding->id, TREAT_WARN))
		finding->severity = LEVEL_WARNING;
	finding->accepted = policy_treats(policy, finding->id, TREAT_IGNORE);
}

static bool check(const struct finding_rule *rule, const struct port_view *port, msec_t now,
		  struct finding *finding)
{
	finding->id = rule->id;
	finding->severity = rule->severity;
	finding->link = rule->link;
	finding->evidence.len = finding->fix.len = 0;
	finding->line_kind = LINE_NONE;
	finding->cause = FINDING_NONE;
	finding->review_at = NEVER;
	if (!(rule->without_dcbx || port_needs_dcb(port)) || !rule->check(port, now, finding))
		return false;
	finding_treat(finding, port->self.policy);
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

static void tell(struct event_sink events, enum finding_id id, const struct finding *raised)
{
	struct port_event event = { EVENT_CLEARED, LEVEL_INFO, .subject = finding_name(id) };

	if (raised) {
		event.kind = EVENT_FINDING;
		event.level = raised->accepted ? LEVEL_INFO : raised->severity;
	}
	event_tell(events, event, "%s: %s", event.subject, raised ? raised->evidence.s : "cleared");
}

/* Returns how many of the topic's findings count as errors. */
static uint8_t update_topic(struct raised *raised, const struct finding_topic *topic,
			    const struct port_view *port, struct event_sink events, msec_t now)
{
	bool judged = applies(topic, port);
	uint8_t errors = 0;
	struct finding finding;

	for (const struct finding_rule *rule = topic->rules; rule < topic->rules + topic->count;
	     rule++) {
		bool found = judged && check(rule, port, now, &finding);

		if (judged)
			raised->review_at = earlier(raised->review_at, finding.review_at);
		if (found && finding.severity == LEVEL_ERROR && !finding.accepted)
			errors++;
		if (found == finding_set_has(&raised->set, rule->id))
			continue;
		finding_set_put(&raised->set, rule->id, found);
		tell(events, rule->id, found ? &finding : NULL);
	}
	return errors;
}

void findings_update(struct raised *raised, enum news news, const struct port_view *port,
		     struct event_sink events, msec_t now)
{
	raised->neighbor_errors = 0;
	if (news == NEWS_ANY) {
		raised->other_errors = 0;
		raised->review_at = NEVER;
	}
	for (size_t t = 0; t < COUNT_OF(topics); t++) {
		if (topics[t]->reads_neighbors)
			raised->neighbor_errors +=
				update_topic(raised, topics[t], port, events, now);
		else if (news == NEWS_ANY)
			raised->other_errors += update_topic(raised, topics[t], port, events, now);
	}
}
