/* Pointers by number, kept in order. Zeroed, it is empty. It does not own what it points to. */
#ifndef UTIL_U64MAP_H
#define UTIL_U64MAP_H

#include "util/cursor.h"

struct u64map {
	struct u64map_slot {
		uint64_t key;
		void *value;
	} * slot;
	size_t count, room;
};

void *u64map_find(const struct u64map *index, uint64_t key);
/* The key must not be there yet. */
void u64map_insert(struct u64map *index, uint64_t key, void *value);
void u64map_remove(struct u64map *index, uint64_t key);
void u64map_clear(struct u64map *index);

#endif
