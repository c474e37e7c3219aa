/* A sorted map from numbers to pointers, which it does not own. A zeroed map is empty. */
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
