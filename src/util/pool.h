/*
 * Values that never change, of which all who hold equal ones share one copy. To change a value,
 * hold the new one and release the old. A search is linear, as few values are expected to differ.
 */
#ifndef UTIL_POOL_H
#define UTIL_POOL_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/queue.h>

struct pooled_type {
	size_t size;
	bool (*equal)(const void *a, const void *b);
	void (*copy)(void *to, const void *from); /* `to` is zeroed */
	void (*clear)(void *value);
};

/* Zeroed, it is empty. It must outlive its values, and stay in its place while it has any. */
struct pool {
	LIST_HEAD(, pooled) values;
};

/* Returns a value that equals the given one. Without a pool, that is a copy which nobody shares. */
const void *pool_hold(struct pool *pool, const struct pooled_type *type, const void *value);
/* The last holder's call frees the value. NULL is ignored. */
void pool_release(const void *value);

#endif
