/* A limit on how often something happens, which allows a burst. */
#ifndef UTIL_TOKEN_BUCKET_H
#define UTIL_TOKEN_BUCKET_H

#include "util/time.h"

/* A token bucket, kept as the time at which it will be full again. A zeroed one is full. */
struct bucket {
	msec_t full_at;
};

/* Returns the time at which the next token is available. */
static inline msec_t bucket_ready_at(struct bucket bucket, unsigned depth, msec_t refill)
{
	msec_t slack = (depth - 1) * refill;

	return bucket.full_at > slack ? bucket.full_at - slack : 0;
}

static inline void bucket_take(struct bucket *bucket, msec_t refill, msec_t now)
{
	bucket->full_at = later(bucket->full_at, now) + refill;
}

#endif
