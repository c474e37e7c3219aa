/* The kernel's clocks. clock_now() is the monotonic one. */
#ifndef KERNEL_CLOCK_H
#define KERNEL_CLOCK_H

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

#endif
