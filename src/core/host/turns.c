#include "core/host/turns.h"

#include <stdlib.h>

#include "util/alloc.h"

static size_t position(const struct turns *turns, const struct host_port *port)
{
	size_t i = 0;

	while (i < turns->count && turns->waiting[i] != port)
		i++;
	return i;
}

void turns_join(struct turns *turns, struct host_port *port)
{
	if (position(turns, port) < turns->count)
		return;
	turns->waiting = resize(turns->waiting, turns->count + 1, sizeof(struct host_port *));
	turns->waiting[turns->count++] = port;
}

void turns_leave(struct turns *turns, const struct host_port *port)
{
	size_t at = position(turns, port);

	if (at < turns->count)
		memmove(turns->waiting + at, turns->waiting + at + 1,
			(--turns->count - at) * sizeof(struct host_port *));
}

struct host_port *turns_next(struct turns *turns)
{
	struct host_port *first = turns->count ? turns->waiting[0] : NULL;

	turns_leave(turns, first);
	return first;
}

void turns_clear(struct turns *turns)
{
	free(turns->waiting);
	*turns = (struct turns){ 0 };
}
