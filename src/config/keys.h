/*
 * Inside config/: every section and key of the policy file. Parsing, checking, merging and the
 * suggestions for a mistyped name all work from these two tables.
 */
#ifndef CONFIG_KEYS_H
#define CONFIG_KEYS_H

#include "config/reader.h"
#include "config/source.h"

/* A section's parent comes before it. */
enum scope {
	SCOPE_TOP,
	SCOPE_PORT,
	SCOPE_ADVERTISE,
	SCOPE_PFC,
	SCOPE_ETS,
	SCOPE_APP,
	SCOPE_ROCE,
	SCOPE_EXPECT,
	SCOPE_LIMITS,
	SCOPE_MARKS,
	/* These are stored in structs of their own. */
	SCOPE_CLASS,
	SCOPE_PRIORITY,
	SCOPE_BUFFER,
	SCOPE_COUNT
};

struct scope_info {
	const char *name;
	enum scope parent;
	bool titled;
};

enum key_type {
	KEY_BOOL,
	KEY_NUMBER,	/* uint32_t from min to max, or `word` for `word_value` */
	KEY_RATE,	/* uint32_t Mbit/s, from 90G and the like */
	KEY_SIZE,	/* uint32_t octets, from 256K and the like */
	KEY_CHOICE,	/* uint8_t index into `choices` */
	KEY_STRING,	/* an array of char */
	KEY_NAME,	/* the same, fit to be part of a label in Kubernetes */
	KEY_ADDRESS,	/* the same, holding an address and a port */
	KEY_PRIORITIES, /* a mask, in a uint8_t or a uint32_t */
	KEY_FINDINGS,	/* struct finding_set */
	KEY_HOSTS,	/* struct far_addresses */
	KEY_PROTOCOLS,	/* read by read_app_lists(); `selector` says of what */
};

struct key {
	enum scope scope;
	const char *name;
	enum key_type type;
	size_t offset, size; /* in the scope's struct */
	size_t marks;	     /* the offset of a bool that says the key was given, or 0 */
	uint32_t min, max;
	const char *word;
	uint32_t word_value;
	const char *const *choices; /* ends in NULL; "" is a value that cannot be written */
	uint8_t selector;	    /* with SELECTOR_DSCP, names such as AF31 are numbers too */
	bool or_off;		    /* "off" or 0 is taken beside the range */
	/* If set, the row stands for the keys that the items' descriptors give this section. */
	enum key_section settings;
};

/* Zeroed, it is at the start. */
struct key_walk {
	size_t index; /* of the present key, for a struct key_set */
	size_t row;
	enum nic_item item;
	struct key key;
};

/* What the keys of a `class` section are stored in. */
struct class_values {
	uint8_t priorities;
	uint32_t bandwidth, max_rate;
	bool has_bandwidth, has_max_rate, strict, vendor;
};

struct buffer_values {
	uint8_t priorities;
	uint32_t size;
};

struct priority_values {
	bool is_default;
};

const struct scope_info *scope_info(enum scope scope);
/* Every key in turn, then NULL. Each is valid until the next step. */
const struct key *key_next(struct key_walk *walk);

#define for_each_key(key, walk) for (const struct key *key; ((key) = key_next(walk));)

/* The option if the section gives it, even as an empty list; otherwise NULL. */
static inline cfg_opt_t *given_option(cfg_t *cfg, const char *name)
{
	cfg_opt_t *opt = cfg_getopt(cfg, name);

	return opt->flags & CFGF_MODIFIED ? opt : NULL;
}

/* Converts the keys that a section gives into `target`, noting each in `given` unless NULL. */
bool read_keys(struct reader *reader, cfg_t *cfg, enum scope scope, void *target,
	       struct key_set *given);
/* "24" or "24-31". */
bool parse_range(const char *text, uint64_t *first, uint64_t *last);
/* The number in the title of a `class` or `priority`, which must not be in `seen` yet. */
bool read_title(struct reader *reader, cfg_t *cfg, unsigned *seen, uint8_t *number);

#endif
