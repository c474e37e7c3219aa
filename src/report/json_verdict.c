/* A port's verdict: its findings, and the chain of evidence. */
#include <stdlib.h>

#include "core/findings/chain.h"
#include "core/findings/status.h"
#include "report/json.h"

/* `fix` is whole, for programs that know no other field. */
json_t *report_finding(const struct finding *finding)
{
	static const char *const line_keys[] = {
		[LINE_POLICY] = "policy", [LINE_COMMAND] = "command", [LINE_LOOK] = "look"
	};
	json_t *json = json_pack("{ss ss ss ss sb ss?}", "id", finding_name(finding->id),
				 "severity", level_name(finding->severity), "evidence",
				 finding->evidence.s, "fix", finding->fix.s, "accepted",
				 finding->accepted, "caused_by", finding_name(finding->cause));

	if (finding->line_kind != LINE_NONE) {
		put(json, "fix", json_sprintf("%s %s", finding->fix.s, finding->line.s));
		put(json, line_keys[finding->line_kind], json_string(finding->line.s));
	}
	return json;
}

json_t *report_finding_set(const struct finding_set *set)
{
	json_t *list = json_array();

	for_each_finding_id(id) {
		if (finding_set_has(set, id))
			json_array_append_new(list, json_string(finding_name(id)));
	}
	return list;
}

static json_t *report_findings(const struct finding_list *findings)
{
	json_t *list = json_array();

	for (size_t i = 0; i < findings->count; i++) {
		json_t *json = report_finding(&findings->finding[i]);

		put(json, "link", json_string(chain_link_name(findings->finding[i].link)));
		json_array_append_new(list, json);
	}
	return list;
}

static json_t *report_chain(const struct chain *chain, bool with_proofs)
{
	json_t *list = json_array();

	for (enum chain_link at = 0; at < CHAIN_LENGTH; at++) {
		const struct judged_link *link = &chain->link[at];

		if (link->state == STATE_NOT_NEEDED ||
		    (link->state == STATE_PROVEN && !with_proofs))
			continue;
		json_array_append_new(list,
				      json_pack("{ss ss sb ss}", "link", chain_link_name(at),
						"state", link_state_name(link->state), "blocks",
						link->blocks, "evidence", link->evidence.s));
	}
	return list;
}

/* The links that block, as BIT(enum chain_link), if all of them only lack evidence. */
static unsigned lacking_links(const struct chain *chain)
{
	unsigned lacking = 0;

	for (enum chain_link at = 0; at < CHAIN_LENGTH; at++) {
		if (chain->link[at].blocks && chain->link[at].state == STATE_FAILED)
			return 0;
		lacking |= chain->link[at].blocks ? BIT(at) : 0;
	}
	return lacking;
}

void report_add_verdict(json_t *json, const struct port_view *port, bool with_proofs, msec_t now)
{
	const struct port_policy *policy = port->self.policy;
	const char *waits_for = port_waits_for(port, now);
	struct finding_list findings = findings_by_cause(port, now);
	struct chain chain;
	unsigned lacking;
	bool unheard;

	chain_judge(&chain, port, &findings, now);
	lacking = lacking_links(&chain);
	unheard = (lacking & ~BIT(CHAIN_SWITCH)) == BIT(CHAIN_NEIGHBOR);
	put(json, "role", report_string(policy->role[0] ? policy->role : NULL));
	put(json, "ready", json_boolean(chain.ready));
	put(json, "settled", json_boolean(!waits_for));
	put(json, "waits_for", report_string(waits_for));
	put(json, "unproven", json_boolean(lacking && !unheard));
	put(json, "unheard", json_boolean(unheard));
	put(json, "chain", report_chain(&chain, with_proofs));
	put(json, "findings", report_findings(&findings));
	free(findings.finding);
}

json_t *report_check(const struct port_view *port, msec_t now)
{
	json_t *json = json_pack("{so ss}", "name", report_string(port->self.link->name), "state",
				 port_state(port));

	report_add_verdict(json, port, true, now);
	return json;
}
