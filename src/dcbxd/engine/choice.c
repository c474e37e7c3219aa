#include "dcbxd/engine/choice.h"

#include <stdlib.h>

#include "report/reader.h"
#include "util/alloc.h"
#include "util/suggest.h"

static bool port_fits(const char *word, const struct engine_port *managed)
{
	const struct link_info *link = port_link(managed->port);

	return port_word_fits(word, link->name, link_query(managed->engine, link).bond,
			      port_policy(managed->port)->role);
}

static bool finding_fits(const char *word, struct reported_finding f)
{
	return port_word_fits(word, f.port, f.bond, f.role);
}

static void fail_unknown(const struct engine *engine, const char *word, struct client *client)
{
	struct suggestion likely = { .typed = word + (*word == '@') };

	for (size_t i = 0; i < engine->links.count; i++) {
		const struct engine_port *managed = engine_port_at(engine, i);

		if (managed && (*word != '@' || port_policy(managed->port)->role[0]))
			suggest(&likely, *word == '@' ? port_policy(managed->port)->role
						      : engine_port_name(managed));
	}
	client_fail(client, "no-such-port", "dcbxd manages no port %s'%s'%s",
		    *word == '@' ? "with the role " : "", text_escaped(likely.typed).s,
		    likely.best ? text_of("; did you mean '%s'?", text_escaped(likely.best).s).s
				: "");
}

/* A request may name a port that has vanished, but not a name that has never matched. */
static bool is_known(const struct engine *engine, const json_t *findings, const char *word)
{
	for (size_t i = 0; i < engine->links.count; i++) {
		if (engine_port_at(engine, i) && port_fits(word, engine_port_at(engine, i)))
			return true;
	}
	for_each_finding(f, findings) {
		if (finding_fits(word, f) && (f.of_known_port || f.severity == LEVEL_ERROR))
			return true;
	}
	return false;
}

static const char *word_at(const json_t *names, size_t index)
{
	return json_string_value(json_array_get(names, index));
}

bool choice_takes(const json_t *names, const char *name, const char *bond, const char *role)
{
	for (size_t n = 0; n < json_array_size(names); n++) {
		if (port_word_fits(word_at(names, n), name, bond, role))
			return true;
	}
	return json_array_size(names) == 0;
}

static int by_name(const void *a, const void *b)
{
	return strverscmp(engine_port_name(*(struct engine_port *const *)a),
			  engine_port_name(*(struct engine_port *const *)b));
}

static void choose_ports(struct choice *choice, const struct engine *engine, const json_t *names)
{
	choice->ports = allocate(engine->links.count * sizeof(struct engine_port *));
	for (size_t i = 0; i < engine->links.count; i++) {
		struct engine_port *managed = engine_port_at(engine, i);
		bool chosen = json_array_size(names) == 0;

		for (size_t n = 0; managed && !chosen && n < json_array_size(names); n++)
			chosen = port_fits(word_at(names, n), managed);
		if (managed && chosen)
			choice->ports[choice->count++] = managed;
	}
	qsort(choice->ports, choice->count, sizeof(struct engine_port *), by_name);
}

/* A finding that names no port concerns them all. */
static void keep_findings(const struct choice *choice, const json_t *names)
{
	json_t *findings = choice->findings;

	for (size_t i = json_array_size(findings); json_array_size(names) > 0 && i-- > 0;) {
		struct reported_finding finding = reported_finding_at(findings, i);
		bool chosen = !*finding.port;

		for (size_t n = 0; !chosen && n < json_array_size(names); n++)
			chosen = finding_fits(word_at(names, n), finding);
		for (size_t n = 0; !chosen && n < choice->count; n++)
			chosen = reported_finding_covers(finding,
							 engine_port_name(choice->ports[n]));
		if (!chosen)
			json_array_remove(findings, i);
	}
}

bool choice_make(struct choice *choice, struct engine *engine, const json_t *names,
		 struct client *client)
{
	*choice = (struct choice){ .findings = intent_findings(engine) };
	for (size_t n = 0; n < json_array_size(names); n++) {
		if (!is_known(engine, choice->findings, word_at(names, n))) {
			fail_unknown(engine, word_at(names, n), client);
			return false;
		}
	}
	choose_ports(choice, engine, names);
	keep_findings(choice, names);
	return true;
}

void choice_clear(struct choice *choice)
{
	free(choice->ports);
	json_decref(choice->findings);
}
