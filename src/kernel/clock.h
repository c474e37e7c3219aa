/* The kernel's clocks. clock_now() is the monotonic one. */
#ifndef KERNEL_CLOCK_H
#define KERNEL_CLOCK_H

#include <sys/time.h>
#include <time.h>

#include "util/time.h"

static inline msec_t clock_read(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return SECONDS(now.tv_sec) + (msec_t)now.tv_nsec / 1000000;
}

static inline msec_t clock_now(void)
{
	return clock_read(CLOCK_MONOTONIC);
}

/* Milliseconds since 1970, for what people read; never for a timer. */
static inline msec_t clock_wall(void)
{
	return clock_read(CLOCK_REALTIME);
}

static inline struct timeval timeval_of(msec_t wait)
{
	return (struct timeval){ (time_t)(wait / 1000), (suseconds_t)(wait % 1000 * 1000) };
}

#endif
