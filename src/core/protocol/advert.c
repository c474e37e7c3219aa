#include "core/protocol/advert.h"

/*
 * The policy's entries always go out, since a lab switch must announce what its own NIC may not
 * take. Learned ones go out once the NIC has them, and only from the end that follows: echoed
 * both ways, an entry could never be withdrawn.
 */
static void add_apps(const struct advert_inputs *in, struct lldpdu *pdu)
{
	bool echo = in->self.policy->willing[FEATURE_PFC] && !in->peer->offer.pfc_willing;

	for_each_app(e, &in->negotiation->oper.app) {
		bool own = app_set_has(&in->negotiation->local.app, *e) ||
			   !app_set_has(&in->negotiation->learned.app, *e);

		if (pdu->app_count < APP_TLV_MAX &&
		    (own || (echo && app_set_has(&in->self.nic->values.app, *e))))
			pdu->app[pdu->app_count++] = *e;
	}
	if (pdu->app_count > 0)
		pdu->present |= BIT(TLV_APP);
}

static void add_ieee(const struct advert_inputs *in, struct lldpdu *pdu)
{
	const struct port_policy *policy = in->self.policy;
	const struct nic_state *nic = in->self.nic;
	bool pretend = !link_has_nic(in->self.link);

	if (pretend || nic->values.has[FEATURE_PFC]) {
		pdu->present |= BIT(TLV_PFC);
		pdu->pfc = (struct pfc_config){ policy->willing[FEATURE_PFC], nic->mbc,
						nic->pfc_cap ? nic->pfc_cap : CLASS_COUNT,
						nic->values.pfc };
	}
	if (pretend || nic->values.has[FEATURE_ETS]) {
		pdu->present |= BIT(TLV_ETS_CONFIG);
		pdu->ets_config =
			(struct ets_config){ policy->willing[FEATURE_ETS], nic->cbs,
					     (uint8_t)nic_class_limit(nic), nic->values.ets };
	}
	if (policy->ets_recommend && in->negotiation->local.has[FEATURE_ETS]) {
		pdu->present |= BIT(TLV_ETS_RECOMMENDATION);
		pdu->ets_recommendation = in->negotiation->local.ets;
	}
	add_apps(in, pdu);
}

void advert_add_dcbx(const struct advert_inputs *in, struct lldpdu *pdu)
{
	if (link_lacks_dcb(in->self.link) || !in->self.policy->dcbx)
		return;
	if (in->peer->cee) {
		pdu->present |= BIT(TLV_CEE);
		cee_advertise(in->cee, &in->self, &pdu->cee);
	} else {
		add_ieee(in, pdu);
	}
}
