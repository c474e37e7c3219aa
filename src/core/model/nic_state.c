#include "core/model/nic_state.h"

#include <errno.h>

#define DESCRIBE(type, member, kind, key, configuration) \
	{ offsetof(struct nic_state, member), sizeof(type), kind, key, configuration },

const struct nic_field nic_fields[] = { NIC_STATE_FIELDS(DESCRIBE){ 0 } };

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

static bool same_field(const struct nic_field *field, const struct nic_state *a,
		       const struct nic_state *b)
{
	if (field->kind == FIELD_VALUES)
		return values_equal(&a->values, &b->values);
	return memcmp((const char *)a + field->offset, (const char *)b + field->offset,
		      field->size) == 0;
}

bool nic_equal(const struct nic_state *a, const struct nic_state *b)
{
	for_each_nic_field(field) {
		if (field->configuration && !same_field(field, a, b))
			return false;
	}
	return true;
}

bool nic_identical(const struct nic_state *a, const struct nic_state *b)
{
	for_each_nic_field(field) {
		if (!same_field(field, a, b))
			return false;
	}
	return true;
}

static bool equal_in_pool(const void *a, const void *b)
{
	return nic_identical(a, b);
}

static void copy_to_pool(void *to, const void *from)
{
	nic_copy(to, from);
}

static void clear_in_pool(void *state)
{
	nic_clear(state);
}

const struct nic_state *nic_hold(struct pool *pool, const struct nic_state *state)
{
	static const struct pooled_type type = { sizeof(*state), equal_in_pool, copy_to_pool,
						 clear_in_pool };

	return pool_hold(pool, &type, state);
}

unsigned nic_class_limit(const struct nic_state *state)
{
	return state->ets_cap > 0 && state->ets_cap < CLASS_COUNT ? state->ets_cap : CLASS_COUNT;
}

/* The kernel's iboe_get_mtu() allows for the longest headers. */
uint32_t rdma_mtu_for(uint32_t mtu)
{
	uint32_t payload = RDMA_MTU_MAX;

	while (payload >= RDMA_MTU_MIN && payload + ROCE_HEADERS > mtu)
		payload /= 2;
	return payload >= RDMA_MTU_MIN ? payload : 0;
}

struct nic_write setting_of(const struct nic_settings *settings, enum nic_item item)
{
	struct nic_write write = { .item = (uint8_t)item, .raw = { 0 } };

	if (item == ITEM_RATES)
		write.rates = settings->rates;
	else if (item == ITEM_BUFFERS)
		write.buffers = settings->buffers;
	else
		write.number = settings->number[item];
	return write;
}

void setting_store(struct nic_settings *settings, const struct nic_write *write)
{
	settings->has |= ITEM_BIT(write->item);
	if (write->item == ITEM_RATES)
		settings->rates = write->rates;
	else if (write->item == ITEM_BUFFERS)
		settings->buffers = write->buffers;
	else
		settings->number[write->item] = write->number;
}

void setting_store_number(struct nic_settings *settings, enum nic_item item, uint32_t number)
{
	setting_store(settings, &(struct nic_write){ (uint8_t)item, .number = number });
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

unsigned write_effects(const struct nic_write *write)
{
	bool interrupts =
		write->bounce != BOUNCE_NONE && item_at(write->item)->via != VIA_FUNCTIONS;
	bool sets_mtu = write->item == ITEM_MTU || write->item == ITEM_BOND_MTU;

	return (interrupts ? EFFECT_CARRIER : 0) | (write->closes_port ? EFFECT_CLOSE : 0) |
	       (sets_mtu && write->number < IPV6_MTU_MIN ? EFFECT_NO_IPV6 : 0);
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
