/* Inside config/: one `port` section, and how it is laid over the ones before it. */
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

/* All that one section says. */
struct section_values {
	struct port_values values;
	struct key_set given;
	/* Which lists of `app` it gives: BIT(enum selector), and bit 0 for `default`. */
	uint8_t app_lists[PRIORITY_COUNT];
};

/* A section as it is kept. Most give few keys, so only those take room. */
struct section {
	char *patterns; /* each ends in a NUL, and an empty one ends them all */
	char *driver;	/* a glob, or NULL for any */
	bool virtual, plain, has_roce, has_expect;
	bool sets_up; /* it says what its ports are to do, and not only how they are judged */
	struct key_set given;
	uint8_t *keys;		       /* the values of those keys, one after the other */
	struct section_tables *tables; /* NULL unless it has classes, buffers or entries */
};

struct section_tables {
	struct dcb_values local;
	struct rates *rates; /* these two are NULL unless the section gives them */
	struct buffers *buffers;
	uint8_t app_lists[PRIORITY_COUNT];
};

/* Takes over the entries in `values`. */
void section_pack(struct section *section, const struct section_values *values);
/* Lays the section over what the earlier ones have given. */
void section_merge(struct port_values *merged, const struct section *section);
/* Whether they take the same ports, and give the same keys the same values. */
bool section_equal(const struct section *a, const struct section *b);
/* Whether it is just `port "*" { observe = true }`. */
bool section_only_observes(const struct section *section);
void section_clear(struct section *section);

static inline unsigned app_list_bit(struct app_entry entry)
{
	return entry.selector == SELECTOR_ETHERTYPE && entry.protocol == 0 ? BIT(0)
									   : BIT(entry.selector);
}

#endif
