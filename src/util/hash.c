#include "util/hash.h"

uint64_t fingerprint(struct bytes bytes)
{
	uint64_t hash = 0xcbf29ce484222325U;

	for (size_t i = 0; i < bytes.len; i++)
		hash = (hash ^ bytes.data[i]) * 0x100000001b3U;
	return hash;
}
