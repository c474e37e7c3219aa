/* Pointers by number, kept in order. Zeroed, it is empty. It does not own what it points to. */
#ifndef UTIL_U64MAP_H
#define UTIL_U64MAP_H

#include "util/cursor.h"

struct index {
	struct index_slot {
		uint64_t key;
		void *value;
	} * slot;
	size_t count, room;
};

void *index_find(const struct index *index, uint64_t key);
/* The key must not be there yet. */
void index_insert(struct index *index, uint64_t key, void *value);
void index_remove(struct index *index, uint64_t key);
void index_clear(struct index *index);

#endif
