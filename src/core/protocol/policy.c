#include "core/protocol/policy.h"

const char *dialect_name(enum dialect dialect)
{
	static const char *const names[] = { NULL, "ieee", "cee" };

	return names[dialect];
}

struct text policy_title(const char *name)
{
	struct text title = text_of("%s", name);

	for (char *c = title.s; *c; c++) {
		if (*c < '!' || *c > '~' || strchr("\"\\$*[,", *c))
			*c = '?';
	}
	return title;
}

struct port_policy policy_default(void)
{
	static const struct port_policy defaults = {
		.enabled = true,
		.dcbx = true,
		.transmit = true,
		.tx_interval = 30,
		.tx_hold = 4,
		.peer_grace = GRACE_FOREVER,
		.willing = { true, true, true },
		.pfc_allow = UINT8_MAX,
		.roce = { .ecn = true,
			  .lossless = true,
			  .priority = 3,
			  .dscp = DSCP_AUTO,
			  .cnp_priority = 6,
			  .cnp_dscp = ROCE_USUAL_CNP_DSCP },
		.limits = { .link_errors = 10, .flaps = 4, .discards = 1, .retransmissions = 1 },
		.storm_time = 50,
		.storm_rate = 20000,
	};
	struct port_policy policy = defaults;

	for (size_t kind = 0; kind < TLV_KIND_COUNT; kind++)
		policy.advertise[kind] = true;
	for_each_item(item)
		policy.setting[item] = UNSET;
	return policy;
}

void policy_copy(struct port_policy *to, const struct port_policy *from)
{
	struct app_set app = to->local.app;

	app_set_copy(&app, &from->local.app);
	*to = *from;
	to->local.app = app;
}

bool policy_equal(const struct port_policy *a, const struct port_policy *b)
{
	return memcmp(a, b, offsetof(struct port_policy, local)) == 0 &&
	       values_equal(&a->local, &b->local);
}

void policy_clear(struct port_policy *policy)
{
	values_clear(&policy->local);
}

static bool equal_in_pool(const void *a, const void *b)
{
	return policy_equal(a, b);
}

static void copy_to_pool(void *to, const void *from)
{
	policy_copy(to, from);
}

static void clear_in_pool(void *policy)
{
	policy_clear(policy);
}

const struct port_policy *policy_hold(struct pool *pool, const struct port_policy *policy)
{
	static const struct pooled_type type = { sizeof(*policy), equal_in_pool, copy_to_pool,
						 clear_in_pool };

	return pool_hold(pool, &type, policy);
}
