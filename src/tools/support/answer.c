/* Reading a report in place of the daemon. */
#include <string.h>

#include "report/reader.h"
#include "tools/support/report_file.h"

static bool has_verdict(const json_t *port)
{
	const json_t *findings = member(port, "findings");

	for (size_t i = 0; i < json_array_size(findings); i++) {
		const char *severity = string_of(json_array_get(findings, i), "severity");

		if (strcmp(severity, level_name(LEVEL_ERROR)) != 0 &&
		    strcmp(severity, level_name(LEVEL_WARNING)) != 0)
			return false;
	}
	return json_is_array(findings) && json_is_boolean(member(port, "ready"));
}

static bool is_whole(const json_t *reply, bool with_verdict)
{
	const json_t *port;
	size_t i;

	json_array_foreach(member(reply, "ports"), i, port) {
		if (!*string_of(port, "name") || (with_verdict && !has_verdict(port)))
			return false;
	}
	return json_is_array(member(reply, "ports")) && (!with_verdict || has_verdict(reply));
}

static bool has_events(const json_t *events)
{
	for (size_t i = 0; i < json_array_size(events); i++) {
		if (!member(json_array_get(events, i), "time_ms") ||
		    !member(json_array_get(events, i), "message"))
			return false;
	}
	return json_is_array(events);
}

struct text report_problem(const json_t *report)
{
	static const char *const parts[] = { "show", "check", "peer" };

	if (!json_is_integer(member(report, REPORT_KEY)))
		return text_of("it is not what 'dcbctl report' writes");
	if (number_of(report, REPORT_KEY) > REPORT_VERSION)
		return text_of("it is a report of version %lld, and this dcbctl reads version %d",
			       number_of(report, REPORT_KEY), REPORT_VERSION);
	for (size_t i = 0; i < COUNT_OF(parts); i++) {
		if (!is_whole(member(report, parts[i]), strcmp(parts[i], "peer") != 0))
			return text_of("the report's part '%s' is missing or damaged", parts[i]);
	}
	return text_of("%s", has_events(member(member(report, "history"), "events"))
				     ? ""
				     : "the report's part 'history' is missing or damaged");
}

/* The names of the ports that the words mean, as keys; those that are missing or lent among them.
 */
static json_t *choose(const json_t *shown, const json_t *words, struct text *why)
{
	json_t *names = json_object();

	for (size_t n = 0; n < json_array_size(words); n++) {
		const char *word = json_string_value(json_array_get(words, n));
		const json_t *port;
		bool known = false;
		size_t i;

		json_array_foreach(member(shown, "ports"), i, port) {
			if (port_word_fits(word, string_of(port, "name"), string_of(port, "bond"),
					   string_of(port, "role")))
				known = json_object_set_new(names, string_of(port, "name"),
							    json_true()) == 0;
		}
		for_each_finding(f, member(shown, "findings")) {
			if (port_word_fits(word, f.port, f.bond, f.role))
				known = json_object_set_new(names, f.port, json_true()) == 0;
		}
		if (!known)
			*why = text_of("the report has no port '%s'", word);
	}
	return names;
}

/* A row without a port concerns them all. */
static bool concerns(json_t *names, const char *about)
{
	const char *name;
	json_t *value;

	json_object_foreach(names, name, value) {
		if (strcmp(about, name) == 0 ||
		    reported_finding_covers((struct reported_finding){ .port = about }, name))
			return true;
	}
	return !*about;
}

static void keep_rows(json_t *rows, const char *key, json_t *names)
{
	for (size_t i = json_array_size(rows); i-- > 0;) {
		if (!concerns(names, string_of(json_array_get(rows, i), key)))
			json_array_remove(rows, i);
	}
}

static void cut_down(json_t *reply, json_t *names)
{
	struct reported_ports ports;

	keep_rows(member(reply, "ports"), "name", names);
	keep_rows(member(reply, "findings"), "port", names);
	keep_rows(member(reply, "events"), "port", names);
	if (!member(reply, "ready"))
		return;
	ports = reported_ports_read(reply);
	put(reply, "ready", json_boolean(reported_ports_ready(&ports)));
	reported_ports_clear(&ports);
}

json_t *report_answer(const json_t *report, const json_t *request, struct text *why)
{
	json_t *reply = NULL;
	json_t *names;

	*why = report_problem(report);
	if (!why->len && member(request, "dscp"))
		*why = text_of("a report cannot answer --dscp");
	names = why->len ? NULL : choose(member(report, "show"), member(request, "ports"), why);
	if (!why->len)
		reply = json_deep_copy(member(report, string_of(request, "command")));
	if (reply && json_object_size(names) > 0)
		cut_down(reply, names);
	json_object_del(reply, "file");
	json_decref(names);
	return reply;
}
