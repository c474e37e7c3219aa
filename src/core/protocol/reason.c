/* The sentence beside each value: what the two ends said, then what follows from it. */
#include "core/protocol/negotiate.h"

static const char *const causes[] = {
	[REASON_NO_PEER] = "No neighbour offers DCBX",
	[REASON_NOT_OFFERED] = "The peer does not offer it",
	[REASON_CONFIG_ONLY] = "The peer sends its own Configuration but no Recommendation",
	[REASON_UNWILLING] = "The policy is not willing",
	[REASON_WAITING] = "Waiting for a first offer",
	[REASON_ADOPTED] = "Adopted from the peer, as the policy is willing",
	[REASON_TIE_WON] = "Both ends are willing and ours has the lower MAC address",
	[REASON_TIE_LOST] =
		"Adopted from the peer: both ends are willing and it has the lower MAC address",
	[REASON_ECHO] = "Both ends are willing and the peer has just copied our former value",
	[REASON_UNACKNOWLEDGED] = "The peer has not yet acknowledged our CEE sequence number",
	[REASON_BOTH_WILLING] = "Both ends are willing, and in CEE neither then adopts",
	[REASON_REFUSED] = "The peer's offer is refused",
	[REASON_SEVERAL_PEERS] = "Several neighbours speak DCBX, so nothing new is adopted",
	[REASON_SILENT] = "The peer is silent",
	[REASON_WITHDRAWN] = "The peer has withdrawn it",
	[REASON_FIRMWARE] = "The NIC's firmware runs DCBX",
	[REASON_NO_DCB] = "DCB cannot be set through this interface",
};

static void add_consequence(struct text *text, const struct negotiation *n,
			    const struct endpoint *self, enum feature f)
{
	const struct feature_state *state = &n->feature[f];
	msec_t limit = grace_limit(n, self, state->grace.kind);

	if (state->source == SOURCE_LOCAL)
		text_add(text, "; the policy's value applies");
	else if (state->source == SOURCE_NONE && objects(state->unfit))
		text_add(text, "; the policy's value is not applied because %s",
			 describe_objection(state->unfit).s);
	else if (state->source == SOURCE_NONE)
		text_add(text, link_has_nic(self->link) ? "; the NIC is left as it is"
							: "; nothing is changed");
	else if (state->kept)
		text_add(text, "; with no value in the policy, the last one is kept");
	else if (state->grace.kind == GRACE_NONE)
		text_add(text, "; the last good value stays");
	else if (limit == NEVER)
		text_add(text, "; its last value is kept");
	else
		text_add(text, "; its last value is kept for %u s", (unsigned)(limit / 1000));
}

struct text describe_reason(const struct negotiation *n, const struct endpoint *self,
			    enum feature f)
{
	const struct feature_state *state = &n->feature[f];
	bool link_down = state->reason == REASON_SILENT && !self->link->up;
	struct text text = text_of("%s", link_down ? "The link is down" : causes[state->reason]);

	if (state->reason == REASON_REFUSED)
		text_add(&text, " because %s", describe_objection(state->refusal).s);
	if (state->reason != REASON_ADOPTED && state->reason != REASON_TIE_LOST &&
	    state->reason != REASON_NO_DCB)
		add_consequence(&text, n, self, f);
	if (f == FEATURE_APP && state->source == SOURCE_PEER && self->policy->local.app.count > 0)
		text_add(&text, "; the policy's own entries come first");
	if (link_lacks_dcb(self->link) && state->source != SOURCE_NONE)
		text_add(&text, "; on this NIC only the vendor's tool can set it");
	text_add(&text, ".");
	return text;
}
