/* Time in milliseconds. The caller reads the clock and passes the value in. */
#ifndef UTIL_TIME_H
#define UTIL_TIME_H

#include <stddef.h>
#include <stdint.h>

/* Milliseconds on the caller's monotonic clock. core/ never reads a clock itself. */
typedef uint64_t msec_t;

#define NEVER UINT64_MAX
#define SECONDS(n) ((msec_t)(n)*1000)

static inline msec_t earlier(msec_t a, msec_t b)
{
	return a < b ? a : b;
}

static inline msec_t later(msec_t a, msec_t b)
{
	return a > b ? a : b;
}

/* Returns the earliest of `moments` that is after `now`, or NEVER. */
static inline msec_t first_after(const msec_t *moments, size_t count, msec_t now)
{
	msec_t first = NEVER;

	for (size_t i = 0; i < count; i++) {
		if (moments[i] > now)
			first = earlier(first, moments[i]);
	}
	return first;
}

#endif
