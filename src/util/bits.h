/* Small sets as bit masks, the length of an array, and the smaller of two numbers. */
#ifndef UTIL_BITS_H
#define UTIL_BITS_H

#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define BIT(n) (1U << (n))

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

static inline uint64_t smaller(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static inline uint64_t larger(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

#endif
