/*
 * A set of application priority entries, sorted by selector, protocol and priority. That is also
 * the order in which they reach a driver, which puts CNP's DSCP after RoCE's as bnxt_re asks.
 * A zeroed set is empty; a set owns its memory until app_set_clear().
 */
#ifndef CORE_MODEL_APPS_H
#define CORE_MODEL_APPS_H

#include "util/cursor.h"
#include "wire/dcb.h"

/* Above what the kernel can list in one reply. */
#define APP_SET_MAX 1024

struct app_set {
	struct app_entry *entry;
	size_t count;
};

#define for_each_app(e, set) \
	for (const struct app_entry *e = (set)->entry; (e) && (e) < (set)->entry + (set)->count; \
	     (e)++)

/* False for a reserved selector, a DSCP above 63 or an EtherType that is really a length. */
bool app_entry_valid(struct app_entry entry);
bool app_entry_equal(struct app_entry a, struct app_entry b);

void app_set_clear(struct app_set *set);
void app_set_copy(struct app_set *to, const struct app_set *from);
/* Gives a set that was copied by assignment entries of its own. */
void app_set_unshare(struct app_set *set);
void app_set_add(struct app_set *set, struct app_entry entry);
void app_set_remove(struct app_set *set, struct app_entry entry);
void app_set_intersect(struct app_set *set, const struct app_set *other);
/* Adds the entries for protocols that `set` does not yet cover. */
void app_set_fill(struct app_set *set, const struct app_set *fallback);

bool app_set_valid(const struct app_set *set);
bool app_set_has(const struct app_set *set, struct app_entry entry);
bool app_set_equal(const struct app_set *a, const struct app_set *b);
/* The entry with the lowest priority for a protocol, or NULL. */
const struct app_entry *app_set_find(const struct app_set *set, uint8_t selector,
				     uint16_t protocol);
bool app_set_has_dscp(const struct app_set *set);
size_t app_set_count_dscp(const struct app_set *set);

#endif
