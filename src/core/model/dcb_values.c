#include "core/model/dcb_values.h"

static const struct {
	const char *key, *title;
} names[FEATURE_COUNT] = {
	[FEATURE_PFC] = { "pfc", "PFC" },
	[FEATURE_ETS] = { "ets", "ETS" },
	[FEATURE_APP] = { "app", "application table" },
};

const char *feature_key(enum feature feature)
{
	return names[feature].key;
}

const char *feature_title(enum feature feature)
{
	return names[feature].title;
}

void values_forget(struct dcb_values *values, enum feature feature)
{
	values_take(values, &(const struct dcb_values){ 0 }, feature);
}

void values_take(struct dcb_values *to, const struct dcb_values *from, enum feature feature)
{
	to->has[feature] = from->has[feature];
	if (feature == FEATURE_PFC)
		to->pfc = from->pfc;
	else if (feature == FEATURE_ETS)
		to->ets = from->ets;
	else
		app_set_copy(&to->app, &from->app);
}

bool values_agree(const struct dcb_values *a, const struct dcb_values *b, enum feature feature)
{
	if (!a->has[feature] || !b->has[feature])
		return a->has[feature] == b->has[feature];
	if (feature == FEATURE_PFC)
		return a->pfc == b->pfc;
	if (feature == FEATURE_ETS)
		return memcmp(&a->ets, &b->ets, sizeof(a->ets)) == 0;
	return app_set_equal(&a->app, &b->app);
}

bool values_any(const struct dcb_values *values)
{
	return values->has[FEATURE_PFC] || values->has[FEATURE_ETS] || values->has[FEATURE_APP];
}

void values_clear(struct dcb_values *values)
{
	for_each_feature(f)
		values_forget(values, f);
}

void values_copy(struct dcb_values *to, const struct dcb_values *from)
{
	for_each_feature(f)
		values_take(to, from, f);
}

bool values_equal(const struct dcb_values *a, const struct dcb_values *b)
{
	for_each_feature(f) {
		if (!values_agree(a, b, f))
			return false;
	}
	return true;
}
