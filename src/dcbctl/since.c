#include "dcbctl/since.h"

#include <stdlib.h>

#include "core/model/counters.h"
#include "dcbctl/client.h"
#include "kernel/clock.h"

/* Four times what dcbxd sends at most, since the file is indented. */
#define COUNTERS_FILE_MAX ((size_t)64 * 1024 * 1024)
/* How long the daemon gets to read the counters anew. */
#define FRESH_PATIENCE SECONDS(5)

/* The milliseconds by which the oldest port's reading precedes that moment. */
static long long staleness(const json_t *reply, long long moment)
{
	long long oldest = moment;
	const json_t *port;
	size_t i;

	json_array_foreach(member(reply, "ports"), i, port) {
		if (member(port, "counted_ms") && number_of(port, "counted_ms") < oldest)
			oldest = number_of(port, "counted_ms");
	}
	return moment - oldest;
}

/* Many clients at once share one reading, and a NIC that is being written to is not read. */
enum status since_ask_fresh(const struct cli *cli, const json_t *request, json_t **reply)
{
	long long asked = (long long)clock_wall();
	msec_t deadline = clock_now() + FRESH_PATIENCE;
	enum status status;

	while ((status = client_call(cli, json_deep_copy(request), reply)) == STATUS_DONE &&
	       staleness(*reply, asked) > 0) {
		if (clock_now() >= deadline)
			return cli_fail(STATUS_DONE,
					"warning: the NICs could not be read in time, so the "
					"counters lack the last %.1f s",
					(double)staleness(*reply, asked) / 1000);
		json_decref(*reply);
		cli_pause(GLANCE_INTERVAL);
	}
	return status;
}

enum status since_load(const char *path, json_t **before)
{
	json_error_t problem;
	char *text;

	if (cli_read_text(path, COUNTERS_FILE_MAX, &text) != STATUS_DONE)
		return STATUS_FAILED;
	*before = json_loads(text, 0, &problem);
	free(text);
	if (member(json_array_get(member(*before, "ports"), 0), "counters"))
		return STATUS_DONE;
	return cli_fail(
		STATUS_FAILED, "%s is not the output of 'dcbctl --json counters': %s",
		text_escaped(path).s,
		*before ? "it has no port with counters"
			: text_of("line %d: %s", problem.line, text_escaped(problem.text).s).s);
}

/* The element that has the same name and priority. A port has no priority. */
static const json_t *counterpart(const json_t *list, const json_t *element)
{
	const json_t *other;
	size_t i;

	json_array_foreach(list, i, other) {
		const json_t *priority = member(other, "priority");

		if (strcmp(string_of(other, "name"), string_of(element, "name")) == 0 &&
		    (priority ? json_equal(priority, member(element, "priority"))
			      : !member(element, "priority")))
			return other;
	}
	return NULL;
}

static void subtract_port(json_t *port, const json_t *earlier_port)
{
	json_t *row;
	size_t i;

	json_array_foreach(member(port, "counters"), i, row) {
		const json_t *earlier_row = counterpart(member(earlier_port, "counters"), row);
		long long total = number_of(row, "total");
		long long from = number_of(earlier_row, "total");
		bool reset = total < from || from < 0;

		put(row, "delta",
		    earlier_row ? json_integer(reset ? total : total - from) : json_null());
		put(row, "reset", json_boolean(reset));
	}
}

const json_t *since_port(const json_t *reply, const json_t *port)
{
	return counterpart(member(reply, "ports"), port);
}

enum status since_subtract(json_t *reply, const json_t *before, bool all_ports)
{
	const char *host = string_of(member(before, "host"), "name");
	json_t *port;
	size_t i;

	if (*host && member(reply, "host") &&
	    strcmp(host, string_of(member(reply, "host"), "name")) != 0)
		return cli_fail(STATUS_FAILED, "the earlier counters are those of another host, %s",
				text_escaped(host).s);
	json_array_foreach(member(reply, "ports"), i, port) {
		subtract_port(port, counterpart(member(before, "ports"), port));
		put(port, "seconds",
		    member(before, "time_ms") && member(reply, "time_ms")
			    ? json_real(((double)number_of(reply, "time_ms") -
					 (double)number_of(before, "time_ms")) /
					1000)
			    : json_null());
	}
	json_array_foreach(member(before, "ports"), i, port) {
		if (all_ports && !since_port(reply, port))
			cli_fail(STATUS_DONE, "note: %s is only in the earlier counters",
				 text_escaped(string_of(port, "name")).s);
	}
	return STATUS_DONE;
}
