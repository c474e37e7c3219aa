#include "util/suggest.h"

#include <ctype.h>
#include <string.h>

#define WORD_MAX 32

static int folded(char c)
{
	return c == '_' ? '-' : tolower((unsigned char)c);
}

static size_t least(size_t a, size_t b)
{
	return a < b ? a : b;
}

/* Edit distance, in which swapping two neighbours counts as one. */
static size_t distance(const char *a, size_t a_len, const char *b, size_t b_len)
{
	size_t d[WORD_MAX + 1][WORD_MAX + 1];

	for (size_t i = 0; i <= a_len; i++) {
		for (size_t j = 0; j <= b_len; j++) {
			if (i == 0 || j == 0) {
				d[i][j] = i + j;
				continue;
			}
			d[i][j] = least(least(d[i - 1][j], d[i][j - 1]) + 1,
					d[i - 1][j - 1] + (folded(a[i - 1]) != folded(b[j - 1])));
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				d[i][j] = least(d[i][j], d[i - 2][j - 2] + 1);
		}
	}
	return d[a_len][b_len];
}

void suggest(struct suggestion *suggestion, const char *candidate)
{
	size_t typed_len = strlen(suggestion->typed);
	size_t len = strlen(candidate);
	size_t tolerated = len < 5 ? 1 : len < 9 ? 2 : 3;
	size_t d;

	if (typed_len > WORD_MAX || len > WORD_MAX)
		return;
	d = distance(suggestion->typed, typed_len, candidate, len);
	if (typed_len >= 3 && strncmp(candidate, suggestion->typed, typed_len) == 0)
		d = least(d, tolerated);
	if (d <= tolerated && (!suggestion->best || d < suggestion->distance)) {
		suggestion->best = candidate;
		suggestion->distance = d;
	}
}
