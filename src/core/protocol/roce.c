#include "core/protocol/roce.h"

#include "core/model/ets.h"

enum { CLASS_REST, CLASS_ROCE, CLASS_CNP };

/* In order of precedence. */
static const struct {
	struct app_entry entry;
	enum roce_basis basis;
} clues[] = {
	{ { SELECTOR_UDP, 0, ROCE_V2_PORT }, BASIS_PORT_ENTRY },
	{ { SELECTOR_PORT, 0, ROCE_V2_PORT }, BASIS_PORT_ENTRY },
	{ { SELECTOR_ETHERTYPE, 0, ROCE_V1_ETHERTYPE }, BASIS_ETHERTYPE_ENTRY },
	{ { SELECTOR_DSCP, 0, ROCE_USUAL_DSCP }, BASIS_DSCP_ENTRY },
};

static struct roce find_priority(const struct roce_policy *policy, const struct app_set *entries,
				 uint8_t lossless)
{
	uint8_t preferred = (uint8_t)policy->priority;

	for (size_t i = 0; i < COUNT_OF(clues); i++) {
		struct app_entry entry = clues[i].entry;

		for (; entry.priority < PRIORITY_COUNT; entry.priority++) {
			if (lossless & BIT(entry.priority) && app_set_has(entries, entry))
				return (struct roce){ entry.priority,
						      .basis = (uint8_t)clues[i].basis };
		}
	}
	if (lossless & BIT(preferred))
		return (struct roce){ preferred, .basis = BASIS_POLICY };
	if (count_bits(lossless) == 1)
		return (struct roce){ lowest_bit(lossless), .basis = BASIS_ONLY_LOSSLESS };
	return (struct roce){ preferred, .basis = BASIS_NONE_LOSSLESS };
}

static uint8_t find_dscp(const struct app_set *entries, uint8_t priority)
{
	const uint8_t conventional = (uint8_t)(priority * 8 + 2);
	const uint8_t favourites[] = { ROCE_USUAL_DSCP, conventional };

	for (size_t i = 0; i < COUNT_OF(favourites); i++) {
		if (app_set_has(entries,
				(struct app_entry){ SELECTOR_DSCP, priority, favourites[i] }))
			return favourites[i];
	}
	for_each_app(e, entries) {
		if (e->selector == SELECTOR_DSCP && e->priority == priority && app_entry_valid(*e))
			return (uint8_t)e->protocol;
	}
	return conventional;
}

struct roce roce_locate(const struct port_policy *policy, const struct app_set *learned,
			uint8_t lossless)
{
	const struct roce_policy *wish = &policy->roce;
	const struct app_entry *cnp;
	struct app_set entries = { 0 };
	struct roce roce;

	app_set_copy(&entries, &policy->local.app);
	app_set_fill(&entries, learned);
	roce = find_priority(wish, &entries, policy_is_lossy(policy) ? UINT8_MAX : lossless);
	roce.dscp =
		wish->dscp == DSCP_AUTO ? find_dscp(&entries, roce.priority) : (uint8_t)wish->dscp;
	cnp = app_set_find(&entries, SELECTOR_DSCP, (uint16_t)wish->cnp_dscp);
	roce.cnp_priority =
		cnp && app_entry_valid(*cnp) ? cnp->priority : (uint8_t)wish->cnp_priority;
	app_set_clear(&entries);
	return roce;
}

struct roce roce_locate_on(const struct endpoint *self, const struct app_set *learned,
			   uint8_t lossless)
{
	const struct parent_port *parent = self->parent;

	if (parent && parent->name[0] && self->policy->roce.dscp == DSCP_AUTO)
		return (struct roce){ parent->priority, parent->dscp, parent->cnp_priority,
				      BASIS_PARENT };
	return roce_locate(self->policy, learned, lossless);
}

/* Numbered from 0 and with no share of 0, which every driver takes as it is. */
static struct ets_tables profile_table(enum profile profile, struct roce roce)
{
	static const uint8_t shares[] = {
		[PROFILE_ROCE] = 50,
		[PROFILE_TRAINING] = 80,
		[PROFILE_MIXED] = 30,
		[PROFILE_LOSSY] = 50,
	};
	struct ets_tables ets = {
		.tc_bw = { [CLASS_REST] = ETS_TOTAL - shares[profile],
			   [CLASS_ROCE] = shares[profile] },
		.tc_tsa = { [CLASS_REST] = TSA_ETS,
			    [CLASS_ROCE] = TSA_ETS,
			    [CLASS_CNP] = TSA_STRICT },
	};

	ets.prio_tc[roce.cnp_priority] = CLASS_CNP;
	ets.prio_tc[roce.priority] = CLASS_ROCE;
	return ets;
}

static void derive_entries(struct app_set *set, const struct roce_policy *policy, struct roce roce)
{
	struct app_set derived = { 0 };

	app_set_add(&derived,
		    (struct app_entry){ SELECTOR_ETHERTYPE, roce.priority, ROCE_V1_ETHERTYPE });
	app_set_add(&derived, (struct app_entry){ SELECTOR_UDP, roce.priority, ROCE_V2_PORT });
	if (policy->trust == TRUST_DSCP)
		app_set_add(&derived,
			    (struct app_entry){ SELECTOR_DSCP, roce.priority, roce.dscp });
	if (policy->trust == TRUST_DSCP && policy->cnp_dscp != roce.dscp)
		app_set_add(&derived, (struct app_entry){ SELECTOR_DSCP, roce.cnp_priority,
							  (uint16_t)policy->cnp_dscp });
	app_set_fill(set, &derived);
	app_set_clear(&derived);
}

bool roce_local_pfc(const struct port_policy *policy, uint8_t *pfc)
{
	bool implied = policy->profile && !policy->local.has[FEATURE_PFC];

	*pfc = (uint8_t)(implied && policy->roce.lossless ? BIT(policy->roce.priority)
							  : policy->local.pfc);
	return implied || policy->local.has[FEATURE_PFC];
}

bool roce_local_ets(const struct port_policy *policy, struct roce roce, struct ets_tables *ets)
{
	bool implied = policy->profile && !policy->local.has[FEATURE_ETS];

	*ets = implied ? profile_table(policy->profile, roce) : policy->local.ets;
	return implied || policy->local.has[FEATURE_ETS];
}

void roce_derive(struct dcb_values *local, const struct port_policy *policy, struct roce roce)
{
	values_copy(local, &policy->local);
	local->has[FEATURE_PFC] = roce_local_pfc(policy, &local->pfc);
	local->has[FEATURE_ETS] = roce_local_ets(policy, roce, &local->ets);
	if (policy_manages_roce(policy)) {
		local->has[FEATURE_APP] = true;
		derive_entries(&local->app, &policy->roce, roce);
	}
}

static bool names_roce(const struct app_set *entries)
{
	for_each_app(e, entries) {
		if (entry_names_roce(*e))
			return true;
	}
	return false;
}

bool roce_is_carried(const struct endpoint *self, const struct app_set *in_force,
		     const struct app_set *offered)
{
	if (policy_manages_roce(self->policy) || nic_has_roce_device(self->nic))
		return true;
	return !link_lacks_dcb(self->link) && (names_roce(in_force) || names_roce(offered));
}

struct text describe_roce_basis(const struct endpoint *self, struct roce roce)
{
	static const struct {
		const char *cause, *with_pfc;
	} bases[] = {
		[BASIS_PORT_ENTRY] = { "the entry for port 4791 puts it there",
				       ", and that priority has PFC" },
		[BASIS_ETHERTYPE_ENTRY] = { "the entry for EtherType 0x8915 puts it there",
					    ", and that priority has PFC" },
		[BASIS_DSCP_ENTRY] = { "the entry for DSCP 26 puts it there",
				       ", and that priority has PFC" },
		[BASIS_POLICY] = { "that is the policy's choice", ", and that priority has PFC" },
		[BASIS_ONLY_LOSSLESS] = { "that is the only priority with PFC", "" },
		[BASIS_NONE_LOSSLESS] = { "that is the policy's choice",
					  ", but that priority has no PFC" },
		[BASIS_HOST_MARK] = { "the host's own marks lead there", "" },
		[BASIS_PARENT] = { "the function's physical port has it there", "" },
	};

	return text_of("RoCE belongs on priority %u: %s%s.", roce.priority, bases[roce.basis].cause,
		       endpoint_goes_by_pfc(self) ? bases[roce.basis].with_pfc : "");
}

uint8_t socket_priority_of_tos(uint8_t tos)
{
	/* The kernel's ip_tos2prio[], which reads the ToS byte as RFC 1349 did. */
	static const uint8_t priorities[] = { 0, 2, 6, 4 };

	return priorities[tos >> 3 & 3];
}

uint8_t roce_vlan_map_key(struct roce roce, bool trusts_dscp)
{
	return trusts_dscp ? roce.priority : socket_priority_of_tos(roce_tos(roce.dscp));
}
