#include "util/alloc.h"

#include <stdlib.h>
#include <string.h>

void *allocate(size_t size)
{
	void *block = calloc(1, size ? size : 1);

	if (!block)
		abort();
	return block;
}

void *resize(void *block, size_t count, size_t size)
{
	void *resized = reallocarray(block, count ? count : 1, size);

	if (!resized)
		abort();
	return resized;
}

/* The room is always the next power of two. */
void *grow(void *list, size_t count, size_t size)
{
	return count & (count - 1) ? list : resize(list, count ? 2 * count : 1, size);
}

void *copy_block(const void *block, size_t size)
{
	return memcpy(allocate(size), block, size);
}

char *copy_string(const char *string)
{
	size_t size = strlen(string) + 1;

	return memcpy(allocate(size), string, size);
}
