/* What all of core/ shares: time as a number, and memory that is there or ends the process. */
#ifndef CORE_BASE_H
#define CORE_BASE_H

#include "wire/cursor.h"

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

/* The first of these that is still to come, or NEVER. */
static inline msec_t first_after(const msec_t *moments, size_t count, msec_t now)
{
	msec_t first = NEVER;

	for (size_t i = 0; i < count; i++) {
		if (moments[i] > now)
			first = earlier(first, moments[i]);
	}
	return first;
}

static inline unsigned count_bits(unsigned mask)
{
	return (unsigned)__builtin_popcount(mask);
}

static inline uint8_t lowest_bit(unsigned mask)
{
	return (uint8_t)__builtin_ctz(mask);
}

static inline uint8_t highest_bit(unsigned mask)
{
	return (uint8_t)(31 - __builtin_clz(mask));
}

/*
 * Every allocation is small and bounded, and a restart is harmless, so running out of memory
 * aborts. allocate() zeroes.
 */
void *allocate(size_t size);
void *resize(void *block, size_t count, size_t size);
char *copy_string(const char *string);

/* FNV-1a. Tells things apart; no defence against a chosen collision. */
uint64_t fingerprint(struct bytes bytes);

#endif
