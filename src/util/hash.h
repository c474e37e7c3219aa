/* A fingerprint of some bytes. */
#ifndef UTIL_HASH_H
#define UTIL_HASH_H

#include "util/cursor.h"

/* FNV-1a. Tells things apart; no defence against a chosen collision. */
uint64_t fingerprint(struct bytes bytes);

#endif
