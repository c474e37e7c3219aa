#include "core/nic/nic_state.h"

#include <errno.h>

struct nic_state nic_blank(void)
{
	return (struct nic_state){
		.values.has = { true, true, true },
		.has_mode = true,
		.mode = MODE_HOST | MODE_IEEE,
		.ets_cap = CLASS_COUNT,
		.pfc_cap = CLASS_COUNT,
	};
}

void nic_copy(struct nic_state *to, const struct nic_state *from)
{
	struct app_set app = to->values.app;

	app_set_copy(&app, &from->values.app);
	*to = *from;
	to->values.app = app;
}

void nic_clear(struct nic_state *state)
{
	values_clear(&state->values);
	*state = (struct nic_state){ 0 };
}

bool nic_equal(const struct nic_state *a, const struct nic_state *b)
{
	return values_equal(&a->values, &b->values) && a->has_mode == b->has_mode &&
	       a->mode == b->mode && a->ets_cap == b->ets_cap && a->pfc_cap == b->pfc_cap &&
	       memcmp(&a->settings, &b->settings, sizeof(a->settings)) == 0;
}

bool nic_identical(const struct nic_state *a, const struct nic_state *b)
{
	return nic_equal(a, b) && a->speed == b->speed &&
	       memcmp(&a->routes, &b->routes, sizeof(a->routes)) == 0;
}

unsigned nic_class_limit(const struct nic_state *state)
{
	return state->ets_cap > 0 && state->ets_cap < CLASS_COUNT ? state->ets_cap : CLASS_COUNT;
}

bool write_was_declined(const struct nic_write *write)
{
	return write->error == EOPNOTSUPP &&
	       (item_is_setting(write->item) || (write->item == ITEM_APP && !write->remove));
}

bool write_changes_trust(const struct nic_write *write, const struct nic_state *have)
{
	return write->item == ITEM_APP && write->app.selector == SELECTOR_DSCP &&
	       app_set_count_dscp(&have->values.app) == (write->remove ? 1 : 0);
}

bool write_deletes_routes(const struct nic_write *write, const struct nic_state *have)
{
	if (write->item == ITEM_MTU)
		return write->number < IPV6_MTU_MIN && have->routes.ipv6_count > 0;
	for (enum loss loss = 0; write->closes_port && loss < LOSS_COUNT; loss++) {
		if (have->routes.of[loss].count > 0)
			return true;
	}
	return false;
}

struct text describe_write_losses(const struct nic_write *write, const struct nic_state *have)
{
	return write->item == ITEM_MTU ? text_of("all IPv6 addresses and routes")
				       : describe_routes(&have->routes);
}

const char *nic_error_text(unsigned error)
{
	static const char *const own[] = {
		"the driver reported no error, but the value does not read back",
		"unsupported or out of memory",
		"the driver could not pass it on to the firmware",
		"the driver left out a value that it had reported before",
		"dcbxd stopped while the write was under way",
		"the write was no longer wanted",
	};

	return error - ERROR_NOT_TAKEN < COUNT_OF(own) ? own[error - ERROR_NOT_TAKEN]
						       : strerror((int)error);
}
