/*
 * The `ieee-8021Qaz` key. NMState has no such key, so how-tos are its only definition, and they
 * have two shapes for ETS: `traffic-classes` by priority, and `traffic-class` by class.
 */
#include "core/model/describe.h"
#include "core/model/ets.h"
#include "tools/import/nmstate.h"

struct classes {
	struct row map, tsa, shares; /* zeroed, all is in class 0, and strict */
	unsigned given;
	uint32_t total;
};

static void read_pfc(struct interface *interface, struct node node)
{
	struct mapping pfc = mapping_open(node);
	struct node enabled = mapping_take(&pfc, "enabled");
	struct row row = { { 0 } };
	unsigned mask = 0;
	uint32_t priority;

	for (size_t i = 0; i < list_length(enabled); i++) {
		if (!node_number(list_item(enabled, i), 0, PRIORITY_COUNT - 1, &priority))
			continue;
		row.at[priority] = true;
		mask |= BIT(priority);
	}
	if (list_length(enabled) == PRIORITY_COUNT && mask < BIT(2))
		draft_fail(node.draft, enabled.line,
			   "enabled lists priorities, such as [3], and not mlnx_qos's eight flags");
	if (enabled.raw)
		interface_wish(interface, enabled.line, WISH_PFC, row);
	mapping_close(&pfc, text_of("%s's pfc.", interface->name.s).s);
}

/* Each listed priority gets the class of its own number. */
static void read_class(struct interface *interface, struct node node, struct classes *classes)
{
	struct mapping entry = mapping_open(node);
	struct node priority = mapping_take(&entry, "priority");
	struct node algorithm = mapping_take(&entry, "algorithm");
	int tsa = algorithm.raw ? tsa_by_name(node_text(algorithm)) : TSA_ETS;
	uint32_t share = 0;
	uint32_t tc = 0;

	if (!node_number(priority.raw ? priority : mapping_take(&entry, "traffic-class"), 0,
			 CLASS_COUNT - 1, &tc))
		draft_fail(node.draft, node.line, "a traffic class needs its 'priority'");
	if (tsa != TSA_ETS && tsa != TSA_STRICT)
		draft_fail(node.draft, algorithm.line, "algorithm takes ets or strict, not '%s'",
			   draft_quote(node_text(algorithm), SIZE_MAX).s);
	if (!node_number(mapping_take(&entry, "bandwidth"), 0, ETS_TOTAL, &share) && tsa == TSA_ETS)
		draft_fail(node.draft, node.line, "a traffic class needs its 'bandwidth'");
	if (classes->given & BIT(tc))
		draft_fail(node.draft, node.line, "priority %u is listed twice", tc);
	classes->given |= BIT(tc);
	classes->map.at[tc] = tc;
	classes->tsa.at[tc] = (uint32_t)tsa;
	classes->shares.at[tc] = share;
	classes->total += share;
	mapping_close(&entry, text_of("%s's traffic class's ", interface->name.s).s);
}

static void read_ets(struct interface *interface, struct node node)
{
	struct mapping ets = mapping_open(node);
	struct node list = mapping_take(&ets, "traffic-classes");
	struct classes classes = { 0 };

	list = list.raw ? list : mapping_take(&ets, "traffic-class");
	for (size_t i = 0; i < list_length(list); i++)
		read_class(interface, list_item(list, i), &classes);
	if (classes.given && !(classes.given & BIT(0)) && classes.total <= ETS_TOTAL) {
		classes.tsa.at[0] = TSA_ETS;
		classes.shares.at[0] = ETS_TOTAL - classes.total;
		draft_note(node.draft, list.line,
			   "the priorities that are not listed get the other %u %%",
			   classes.shares.at[0]);
	}
	if (classes.given) {
		interface_wish(interface, list.line, WISH_PRIO_TC, classes.map);
		interface_wish(interface, list.line, WISH_TSA, classes.tsa);
		interface_wish(interface, list.line, WISH_TC_BW, classes.shares);
	}
	mapping_close(&ets, text_of("%s's ets.", interface->name.s).s);
}

void read_qaz(struct interface *interface, struct node node)
{
	struct mapping qaz = mapping_open(node);

	if (node.raw)
		draft_note(node.draft, node.line,
			   "ieee-8021Qaz is not in real NMState, which rejects it; remove it from "
			   "the NMState document");
	read_pfc(interface, mapping_take(&qaz, "pfc"));
	read_ets(interface, mapping_take(&qaz, "ets"));
	mapping_close(&qaz, text_of("%s's ieee-8021Qaz.", interface->name.s).s);
}
