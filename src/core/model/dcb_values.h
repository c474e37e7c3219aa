/*
 * One value for each of DCBX's three features, any of which may be absent. The policy, the peer's
 * offer, what is in force and what the NIC runs all have this shape, and are always kept apart.
 */
#ifndef CORE_MODEL_DCB_VALUES_H
#define CORE_MODEL_DCB_VALUES_H

#include "core/model/apps.h"

enum feature { FEATURE_PFC, FEATURE_ETS, FEATURE_APP, FEATURE_COUNT };

#define for_each_feature(f) for (enum feature f = FEATURE_PFC; (f) < FEATURE_COUNT; (f)++)

struct dcb_values {
	bool has[FEATURE_COUNT];
	uint8_t pfc; /* bit n: priority n is lossless */
	struct ets_tables ets;
	struct app_set app;
};

/* "pfc" and "PFC". */
const char *feature_key(enum feature feature);
const char *feature_title(enum feature feature);

void values_forget(struct dcb_values *values, enum feature feature);
void values_take(struct dcb_values *to, const struct dcb_values *from, enum feature feature);
/* Two absent values agree. */
bool values_agree(const struct dcb_values *a, const struct dcb_values *b, enum feature feature);

bool values_any(const struct dcb_values *values);
void values_clear(struct dcb_values *values);
void values_copy(struct dcb_values *to, const struct dcb_values *from);
bool values_equal(const struct dcb_values *a, const struct dcb_values *b);

#endif
