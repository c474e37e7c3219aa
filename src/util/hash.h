/* A fingerprint of some bytes. */
#ifndef UTIL_HASH_H
#define UTIL_HASH_H

#include "util/cursor.h"

/* FNV-1a. It detects changes, but does not resist deliberate collisions. */
uint64_t fingerprint(struct bytes bytes);

#endif
