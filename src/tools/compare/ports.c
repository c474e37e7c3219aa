/* Sorting lists of ports, and cutting them into runs. */
#include <stdlib.h>

#include "tools/compare/fleet.h"
#include "util/alloc.h"

static int compare_ports(const void *first, const void *second, void *key)
{
	const struct fleet_port *a = *(struct fleet_port *const *)first;
	const struct fleet_port *b = *(struct fleet_port *const *)second;
	const char *x = port_word(a, *(port_key *)key);
	const char *y = port_word(b, *(port_key *)key);

	if (x != y)
		return strcmp(x, y);
	if (a->host != b->host)
		return a->host->number < b->host->number ? -1 : 1;
	return strverscmp(a->name, b->name);
}

struct ports ports_sorted(struct ports ports, port_key key)
{
	struct ports sorted = { allocate((ports.count + 1) * sizeof(struct fleet_port *)) };

	for (size_t i = 0; i < ports.count; i++) {
		if (port_word(ports.at[i], key))
			sorted.at[sorted.count++] = ports.at[i];
	}
	qsort_r(sorted.at, sorted.count, sizeof(struct fleet_port *), compare_ports, &key);
	return sorted;
}

bool ports_take_run(struct ports *rest, port_key key, struct ports *run)
{
	*run = (struct ports){ rest->at };
	while (run->count < rest->count &&
	       port_word(rest->at[run->count], key) == port_word(rest->at[0], key))
		run->count++;
	rest->at += run->count;
	rest->count -= run->count;
	return run->count > 0;
}

struct ports ports_take_host(struct ports *rest, const struct fleet_host *host)
{
	struct ports own = { rest->at };

	for (; rest->count > 0 && rest->at[0]->host == host; rest->at++, rest->count--)
		own.count++;
	return own;
}

/* How many ports have a string that comes before this one, or with `or_equal` not after it. */
static size_t count_before(struct ports sorted, port_key key, const char *word, bool or_equal)
{
	size_t low = 0;

	for (size_t high = sorted.count; low < high;) {
		size_t middle = (low + high) / 2;

		if (strcmp(port_word(sorted.at[middle], key), word) < or_equal)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct ports ports_find_run(struct ports sorted, port_key key, const char *word)
{
	size_t first = count_before(sorted, key, word, false);

	return (struct ports){ sorted.at + first, count_before(sorted, key, word, true) - first };
}
