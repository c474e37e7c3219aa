/* Inside config/: one `port` section as it was written, before any merging. */
#ifndef CONFIG_SECTION_H
#define CONFIG_SECTION_H

#include "config/config.h"

#define KEYS_MAX 128

/* A bit for each index in the table of keys. */
struct key_set {
	uint8_t bits[KEYS_MAX / 8];
};

static inline void key_set_add(struct key_set *set, size_t index)
{
	set->bits[index / 8] |= (uint8_t)BIT(index % 8);
}

static inline bool key_set_has(const struct key_set *set, size_t index)
{
	return set->bits[index / 8] & BIT(index % 8);
}

/* What the keys of a `port` section and its subsections are stored in. */
struct port_values {
	char driver[SETTING_SIZE];
	bool virtual;
	bool willing; /* for the features that do not say so themselves */
	bool own_willing[FEATURE_COUNT];
	struct port_policy policy;
};

struct section {
	char *patterns; /* each ends in a NUL, and an empty one ends them all */
	struct port_values values;
	struct key_set given;
	/* Which lists of `app` it gives: BIT(enum selector), and bit 0 for `default`. */
	uint8_t app_lists[PRIORITY_COUNT];
};

static inline unsigned app_list_bit(struct app_entry entry)
{
	return entry.selector == SELECTOR_ETHERTYPE && entry.protocol == 0 ? BIT(0)
									   : BIT(entry.selector);
}

#endif
