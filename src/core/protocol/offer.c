#include "core/protocol/offer.h"

void offer_clear(struct offer *offer)
{
	values_clear(&offer->values);
	*offer = (struct offer){ 0 };
}

void offer_from_ieee(struct offer *offer, const struct lldpdu *pdu)
{
	struct dcb_values *values = &offer->values;

	offer_clear(offer);
	if (lldpdu_has(pdu, TLV_PFC)) {
		values->has[FEATURE_PFC] = true;
		values->pfc = pdu->pfc.enable;
		offer->pfc_willing = pdu->pfc.willing;
	}
	if (lldpdu_has(pdu, TLV_ETS_RECOMMENDATION)) {
		values->has[FEATURE_ETS] = true;
		values->ets = pdu->ets_recommendation;
	}
	if (lldpdu_has(pdu, TLV_ETS_CONFIG)) {
		offer->has_ets_config = true;
		offer->ets_config = pdu->ets_config;
	}
	for (size_t i = 0; i < pdu->app_count; i++) {
		if (app_entry_valid(pdu->app[i]))
			app_set_add(&values->app, pdu->app[i]);
	}
	values->has[FEATURE_APP] = values->app.count > 0;
}
