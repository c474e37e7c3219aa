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
		fputc(strchr(PLAIN_CHARACTERS "*?[]", *name) ? *name : '_', line->out);
}

/* A cause is listed at the level of the worst of its consequences, and they follow it. */
static void print_port(struct line *line, const struct reported_port *port)
{
	char separator = ':';
	bool listed = false;

	for_each_finding(f, port->findings) {
		listed = f.follows ? listed : f.worst == line->level && !f.accepted;
		if (!listed)
			continue;
		if (separator == ':')
			print_name(line, port->name);
		fprintf(line->out, "%c%s", separator, f.id);
		separator = ',';
	}
}

static void print_level(struct line *line, const struct reported_ports *ports, enum level level)
{
	line->level = level;
	for_each_finding(f, ports->findings) {
		if (f.severity != level || f.accepted || f.follows)
			continue;
		print_name(line, *f.port ? f.port : "dcbxd");
		fprintf(line->out, ":%s", f.id);
	}
	for_each_port(port, ports)
		print_port(line, port);
}

void verdict_print(FILE *out, const json_t *reply, enum level fail_on)
{
	struct reported_ports ports = reported_ports_read(reply);
	struct line line = { out };

	print_level(&line, &ports, LEVEL_ERROR);
	for_each_port(port, &ports) {
		if (!port->unproven && !port->unheard)
			continue;
		print_name(&line, port->name);
		fputs(port->unproven ? ":not-settled" : ":not-heard", out);
	}
	if (fail_on != LEVEL_ERROR)
		print_level(&line, &ports, LEVEL_WARNING);
	if (!line.started)
		fputs(verdict_count(reply).ports > 0 ? "ok" : "dcbxd:no-port", out);
	reported_ports_clear(&ports);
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
