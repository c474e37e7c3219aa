#include "core/model/apps.h"

#include <stdlib.h>

#include "util/alloc.h"
#include "wire/ether.h"

static uint32_t rank(struct app_entry entry)
{
	return (uint32_t)entry.selector << 24 | (uint32_t)entry.protocol << 8 | entry.priority;
}

/* Where `entry` is, or where it would go. */
static size_t position(const struct app_set *set, struct app_entry entry)
{
	size_t low = 0;
	size_t high = set->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (rank(set->entry[middle]) < rank(entry))
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

bool app_entry_valid(struct app_entry entry)
{
	if (entry.priority >= PRIORITY_COUNT)
		return false;
	if (entry.selector == SELECTOR_ETHERTYPE)
		return entry.protocol == 0 || entry.protocol >= ETHER_TYPE_MIN;
	if (entry.selector == SELECTOR_DSCP)
		return entry.protocol < DSCP_COUNT;
	return entry.selector >= SELECTOR_TCP && entry.selector <= SELECTOR_PORT;
}

bool app_entry_equal(struct app_entry a, struct app_entry b)
{
	return rank(a) == rank(b);
}

void app_set_clear(struct app_set *set)
{
	free(set->entry);
	*set = (struct app_set){ 0 };
}

void app_set_copy(struct app_set *to, const struct app_set *from)
{
	if (from->count == 0) {
		app_set_clear(to);
	} else if (!app_set_equal(to, from)) {
		to->entry = resize(to->entry, from->count, sizeof(*to->entry));
		to->count = from->count;
		memcpy(to->entry, from->entry, from->count * sizeof(*to->entry));
	}
}

void app_set_unshare(struct app_set *set)
{
	struct app_set borrowed = *set;

	*set = (struct app_set){ 0 };
	app_set_copy(set, &borrowed);
}

void app_set_add(struct app_set *set, struct app_entry entry)
{
	size_t at = position(set, entry);

	if (app_set_has(set, entry) || set->count == APP_SET_MAX)
		return;
	set->entry = resize(set->entry, set->count + 1, sizeof(entry));
	memmove(set->entry + at + 1, set->entry + at, (set->count - at) * sizeof(entry));
	set->entry[at] = entry;
	set->count++;
}

void app_set_remove(struct app_set *set, struct app_entry entry)
{
	size_t at = position(set, entry);

	if (!app_set_has(set, entry))
		return;
	set->count--;
	memmove(set->entry + at, set->entry + at + 1, (set->count - at) * sizeof(entry));
}

void app_set_intersect(struct app_set *set, const struct app_set *other)
{
	size_t kept = 0;

	for (size_t i = 0; i < set->count; i++) {
		if (app_set_has(other, set->entry[i]))
			set->entry[kept++] = set->entry[i];
	}
	set->count = kept;
}

void app_set_fill(struct app_set *set, const struct app_set *fallback)
{
	struct app_set covered = { 0 };

	app_set_copy(&covered, set);
	for_each_app(e, fallback) {
		if (!app_set_find(&covered, e->selector, e->protocol))
			app_set_add(set, *e);
	}
	app_set_clear(&covered);
}

bool app_set_valid(const struct app_set *set)
{
	for_each_app(e, set) {
		if (!app_entry_valid(*e))
			return false;
	}
	return true;
}

bool app_set_has(const struct app_set *set, struct app_entry entry)
{
	size_t at = position(set, entry);

	return at < set->count && app_entry_equal(set->entry[at], entry);
}

bool app_set_equal(const struct app_set *a, const struct app_set *b)
{
	return a->count == b->count &&
	       (a->count == 0 || memcmp(a->entry, b->entry, a->count * sizeof(*a->entry)) == 0);
}

const struct app_entry *app_set_find(const struct app_set *set, uint8_t selector, uint16_t protocol)
{
	size_t at = position(set, (struct app_entry){ selector, 0, protocol });

	if (at < set->count && set->entry[at].selector == selector &&
	    set->entry[at].protocol == protocol)
		return &set->entry[at];
	return NULL;
}

bool app_set_has_dscp(const struct app_set *set)
{
	/* DSCP entries sort last, except for entries with a selector outside the standard. */
	for (size_t i = set->count; i > 0; i--) {
		if (set->entry[i - 1].selector <= SELECTOR_DSCP)
			return set->entry[i - 1].selector == SELECTOR_DSCP;
	}
	return false;
}

size_t app_set_count_dscp(const struct app_set *set)
{
	return position(set, (struct app_entry){ SELECTOR_DSCP + 1, 0, 0 }) -
	       position(set, (struct app_entry){ SELECTOR_DSCP, 0, 0 });
}
