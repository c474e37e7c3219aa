/* Suggests a correction for a typo. Call suggest() with each candidate, then read `best`. */
#ifndef UTIL_SUGGEST_H
#define UTIL_SUGGEST_H

#include <stddef.h>

struct suggestion {
	const char *typed;
	const char *best; /* NULL while nothing is close enough */
	size_t distance;
};

void suggest(struct suggestion *suggestion, const char *candidate);

#endif
