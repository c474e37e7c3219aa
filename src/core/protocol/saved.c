/* What a negotiation must remember across a restart, and how much of it is taken back. */
#include "core/protocol/negotiate.h"

/* An observing port never waited for an offer, so its local values are not saved as in force. */
struct saved_negotiation negotiation_save(const struct negotiation *n, const struct endpoint *self)
{
	struct saved_negotiation saved = { n->learned, n->oper };

	for_each_feature(f)
		saved.local.has[f] = self->speaking && n->feature[f].source == SOURCE_LOCAL;
	return saved;
}

/* Whether the earlier daemon had already stopped waiting for a first offer of this feature. */
static bool wait_was_sat_out(const struct saved_negotiation *saved, const struct dcb_values *local,
			     enum feature f)
{
	if (values_any(&saved->learned))
		return saved->local.has[f] || !local->has[f];
	return values_any(&saved->local) && values_agree(&saved->local, local, f);
}

static void recall_feature(struct negotiation *n, const struct endpoint *self,
			   const struct saved_negotiation *saved, enum feature f)
{
	struct dcb_values learned = saved->learned; /* borrows the application entries */

	/* PFC's limit depends on the ETS table, which is not in force yet; guards come later. */
	if (learned.has[f] && (f == FEATURE_PFC || !objects(judge_value(n, self, &learned, f))))
		values_take(&n->learned, &learned, f);
	if (wait_was_sat_out(saved, &n->local, f))
		n->feature[f].wait_until = 0;
}

void negotiation_recall(struct negotiation *n, const struct endpoint *self,
			const struct saved_negotiation *saved)
{
	negotiation_excuse_silence(n);
	for_each_feature(f)
		recall_feature(n, self, saved, f);
}
