/* A fingerprint of some bytes. */
#ifndef UTIL_HASH_H
#define UTIL_HASH_H

#include "util/cursor.h"

/* FNV-1a. It detects changes, but does not resist deliberate collisions. */
uint64_t fingerprint(struct bytes bytes);

/* Adds numbers to a fingerprint. */
uint64_t fingerprint_numbers(uint64_t hash, const uint64_t *numbers, size_t count);

#endif
