#include "util/u64map.h"

#include <stdlib.h>

#include "util/alloc.h"

#define ROOM_MIN 8

static size_t position(const struct u64map *index, uint64_t key)
{
	size_t low = 0;
	size_t high = index->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (index->slot[middle].key < key)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void set_room(struct u64map *index, size_t room)
{
	index->slot = resize(index->slot, room, sizeof(*index->slot));
	index->room = room;
}

void *u64map_find(const struct u64map *index, uint64_t key)
{
	size_t at = position(index, key);

	return at < index->count && index->slot[at].key == key ? index->slot[at].value : NULL;
}

void u64map_insert(struct u64map *index, uint64_t key, void *value)
{
	size_t at = position(index, key);

	if (index->count == index->room)
		set_room(index, index->room ? 2 * index->room : ROOM_MIN);
	memmove(index->slot + at + 1, index->slot + at,
		(index->count++ - at) * sizeof(*index->slot));
	index->slot[at] = (struct u64map_slot){ key, value };
}

void u64map_remove(struct u64map *index, uint64_t key)
{
	size_t at = position(index, key);

	if (at == index->count || index->slot[at].key != key)
		return;
	memmove(index->slot + at, index->slot + at + 1,
		(--index->count - at) * sizeof(*index->slot));
	if (index->room > ROOM_MIN && index->count < index->room / 4)
		set_room(index, index->room / 2);
}

void u64map_clear(struct u64map *index)
{
	free(index->slot);
	*index = (struct u64map){ 0 };
}
