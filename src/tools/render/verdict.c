#include "tools/render/verdict.h"

#include <stdlib.h>

struct verdict_counts verdict_count(const json_t *reply)
{
	struct reported_ports ports = reported_ports_read(reply);
	struct verdict_counts counts = { ports.count + reported_lent_count(ports.findings),
					 ports.errors, ports.warnings,
					 .ready = reported_ports_ready(&ports) };

	for_each_port(port, &ports) {
		counts.errors += port->errors;
		counts.warnings += port->warnings;
		counts.unsettled += !port->settled;
	}
	reported_ports_clear(&ports);
	return counts;
}

bool verdict_passes(struct verdict_counts counts, enum level fail_on)
{
	return counts.ready && (fail_on == LEVEL_ERROR || counts.warnings == 0);
}

struct line {
	FILE *out;
	enum level level; /* of the findings that are being listed */
	bool started;
};

static void print_name(struct line *line, const char *name)
{
	fputs(line->started ? " " : "", line->out);
	line->started = true;
	for (; *name; name++)
		fputc(strchr(PLAIN_CHARACTERS, *name) ? *name : '_', line->out);
}

static bool has_level(const json_t *finding, enum level level)
{
	return strcmp(string_of(finding, "severity"), level_name(level)) == 0;
}

/* A cause is listed with the worst of its consequences, which follow it in the list. */
static size_t measure_group(const json_t *findings, size_t first, enum level *worst)
{
	size_t end = first;

	*worst = LEVEL_WARNING;
	do {
		if (has_level(json_array_get(findings, end), LEVEL_ERROR))
			*worst = LEVEL_ERROR;
	} while (member(json_array_get(findings, ++end), "caused_by"));
	return end;
}

static void print_port(struct line *line, const json_t *port)
{
	const json_t *findings = member(port, "findings");
	char separator = ':';
	enum level worst;

	for (size_t i = 0, end; i < json_array_size(findings); i = end) {
		end = measure_group(findings, i, &worst);
		if (worst != line->level || flag_of(json_array_get(findings, i), "accepted"))
			continue;
		if (separator == ':')
			print_name(line, string_of(port, "name"));
		for (; i < end; i++, separator = ',')
			fprintf(line->out, "%c%s", separator,
				string_of(json_array_get(findings, i), "id"));
	}
}

static void print_host(struct line *line, const json_t *findings)
{
	const json_t *finding;
	size_t i;

	json_array_foreach(findings, i, finding) {
		if (!has_level(finding, line->level) || flag_of(finding, "accepted") ||
		    member(finding, "caused_by"))
			continue;
		print_name(line, member(finding, "port") ? string_of(finding, "port") : "dcbxd");
		fprintf(line->out, ":%s", string_of(finding, "id"));
	}
}

static void print_level(struct line *line, const json_t *reply, enum level level)
{
	const json_t *port;
	size_t i;

	line->level = level;
	print_host(line, member(reply, "findings"));
	json_array_foreach(member(reply, "ports"), i, port)
		print_port(line, port);
}

void verdict_print(FILE *out, const json_t *reply, enum level fail_on)
{
	struct line line = { out };
	const json_t *port;
	size_t i;

	print_level(&line, reply, LEVEL_ERROR);
	json_array_foreach(member(reply, "ports"), i, port) {
		if (!flag_of(port, "unproven") && !flag_of(port, "unheard"))
			continue;
		print_name(&line, string_of(port, "name"));
		fputs(flag_of(port, "unproven") ? ":not-settled" : ":not-heard", out);
	}
	if (fail_on != LEVEL_ERROR)
		print_level(&line, reply, LEVEL_WARNING);
	if (!line.started)
		fputs(verdict_count(reply).ports > 0 ? "ok" : "dcbxd:no-port", out);
}

struct text verdict_text(const json_t *reply, enum level fail_on)
{
	char *line;
	size_t len;
	FILE *out = open_text(&line, &len);
	struct text text;

	verdict_print(out, reply, fail_on);
	fclose(out);
	text = text_of("%s", line);
	free(line);
	return text;
}
