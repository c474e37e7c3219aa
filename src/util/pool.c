#include "util/pool.h"

#include <stdlib.h>

#include "util/alloc.h"

struct pooled {
	LIST_ENTRY(pooled) next;
	const struct pooled_type *type;
	size_t holders;
	bool listed;
	max_align_t value[];
};

static struct pooled *find(const struct pool *pool, const struct pooled_type *type,
			   const void *value)
{
	struct pooled *pooled;

	LIST_FOREACH(pooled, &pool->values, next) {
		if (pooled->type == type && type->equal(pooled->value, value))
			return pooled;
	}
	return NULL;
}

const void *pool_hold(struct pool *pool, const struct pooled_type *type, const void *value)
{
	struct pooled *pooled = pool ? find(pool, type, value) : NULL;

	if (!pooled) {
		pooled = allocate(sizeof(*pooled) + type->size);
		pooled->type = type;
		pooled->listed = pool;
		type->copy(pooled->value, value);
		if (pool)
			LIST_INSERT_HEAD(&pool->values, pooled, next);
	}
	pooled->holders++;
	return pooled->value;
}

void pool_release(const void *value)
{
	struct pooled *pooled;

	if (!value)
		return;
	pooled = (void *)((char *)value - offsetof(struct pooled, value));
	if (--pooled->holders > 0)
		return;
	if (pooled->listed)
		LIST_REMOVE(pooled, next);
	pooled->type->clear(pooled->value);
	free(pooled);
}
