/* What one frame offers, in terms that do not depend on the dialect. */
#ifndef CORE_PROTOCOL_OFFER_H
#define CORE_PROTOCOL_OFFER_H

#include "core/model/dcb_values.h"
#include "wire/lldpdu.h"

struct offer {
	/* ETS here is the Recommendation, as sent. An empty application table is absent. */
	struct dcb_values values;
	bool pfc_willing;
	bool has_ets_config;
	struct ets_config ets_config;
	struct cee_flags cee[FEATURE_COUNT]; /* all false in an IEEE offer */
};

/* Replaces the content of `offer`. */
void offer_from_ieee(struct offer *offer, const struct lldpdu *pdu);
void offer_clear(struct offer *offer);

#endif
