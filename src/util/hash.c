#include "util/hash.h"

uint64_t fingerprint(struct bytes bytes)
{
	uint64_t hash = 0xcbf29ce484222325U;

	for (size_t i = 0; i < bytes.len; i++)
		hash = (hash ^ bytes.data[i]) * 0x100000001b3U;
	return hash;
}

uint64_t fingerprint_numbers(uint64_t hash, const uint64_t *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		hash = (hash ^ numbers[i]) * 0x100000001b3U + (hash >> 32);
	return hash;
}
