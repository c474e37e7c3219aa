/* Allocation that never returns NULL. */
#ifndef UTIL_ALLOC_H
#define UTIL_ALLOC_H

#include <stddef.h>

/*
 * Every allocation is small and bounded, and a restart is harmless, so running out of memory
 * aborts. allocate() zeroes.
 */
void *allocate(size_t size);
void *resize(void *block, size_t count, size_t size);
/* Makes room for one more in a list of `count` that has only ever grown through this call. */
void *grow(void *list, size_t count, size_t size);
void *copy_block(const void *block, size_t size);
char *copy_string(const char *string);

#endif
