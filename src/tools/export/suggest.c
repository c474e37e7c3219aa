#include "tools/export/suggest.h"

#include <stdlib.h>

#include "config/print.h"
#include "core/model/describe.h"
#include "util/alloc.h"

static const json_t *row_of(const json_t *ports, const char *name)
{
	const json_t *port;
	size_t i;

	json_array_foreach(ports, i, port) {
		if (strcmp(string_of(port, "name"), name) == 0)
			return port;
	}
	return NULL;
}

static struct text describe_cost(const json_t *writes, const char *name)
{
	struct text text = { 0 };
	size_t interruptions = 0;
	const char *loses = NULL;
	bool held = false;
	const json_t *write;
	size_t i;

	json_array_foreach(writes, i, write) {
		interruptions += flag_of(write, "bounces");
		held |= flag_of(write, "held");
		loses = loses ? loses : json_string_value(member(write, "loses"));
	}
	if (i == 0)
		return text_of("Loading it writes nothing to %s.", name);
	text_add(&text, "Loading it makes %zu write%s to %s. %s of them can interrupt traffic.", i,
		 i == 1 ? "" : "s", name, interruptions ? text_of("%zu", interruptions).s : "None");
	if (held)
		text_add(&text, " Some wait until the port is idle, or for 'dcbctl apply'.");
	if (loses)
		text_add(&text, " They delete %s.", loses);
	return text;
}

static void print_writes(FILE *out, const json_t *writes, const char *name)
{
	const json_t *write;
	size_t i;

	policy_print_comment(out, describe_cost(writes, name).s);
	json_array_foreach(writes, i, write)
		fprintf(out, "#   - %s\n", string_of(write, "write"));
}

/* The lines between the section's braces, unless all that they say is to observe. */
static void print_replaced(FILE *out, const char *section, const char *name)
{
	bool any = false;

	for (const char *line = strchr(section, '\n'); line && line[1] == ' ';
	     line = strchr(line + 1, '\n')) {
		struct text key = text_of("%.*s", (int)strcspn(line + 1, "\n"), line + 1);

		if (strcmp(key.s + strspn(key.s, " "), "observe = true") == 0)
			continue;
		if (!any)
			policy_print_comment(out, text_of("The present policy gives %s these keys. "
							  "Add those that are to stay:",
							  name)
							  .s);
		fprintf(out, "#%s\n", text_escaped(key.s).s);
		any = true;
	}
}

static void print_settings(FILE *out, json_t *settings)
{
	const char *key;
	json_t *value;

	json_object_foreach(settings, key, value) {
		if (json_string_length(value) > 0)
			fprintf(out, "\n# As in the present policy.\n%s = \"%s\"\n", key,
				json_string_value(value));
	}
}

static void print_roce_keys(FILE *out, const struct unit *unit, const struct advice *advice)
{
	struct text lossless = describe_priority_list(advice->lossless);

	if (advice->profile)
		fprintf(out, "    profile = %s\n", advice->profile);
	if (advice->firmware)
		fprintf(out, "    %s\n", advice->firmware);
	if (advice->mtu)
		fprintf(out, "    mtu = %u\n", advice->mtu);
	if (advice->lossless)
		fprintf(out, "    pfc { %srequire = {%s}  allow = {%s} }\n",
			count_bits(advice->lossless) > 1 || !advice->profile
				? text_of("priorities = {%s}  ", lossless.s).s
				: "",
			lossless.s, lossless.s);
	if (advice->roce_keys.len)
		fprintf(out, "    roce {%s }\n", advice->roce_keys.s + 1);
	fprintf(out, "    expect { ports = %zu%s%s }\n", unit->members.count,
		advice->speed ? text_of("  speed = %s", describe_rate(advice->speed).s).s : "",
		advice->peers.len ? text_of("  peer = \"%s\"", advice->peers.s).s : "");
}

static void print_unit(FILE *out, const struct unit *unit, const struct suggest_request *request)
{
	struct advice advice = advise(unit, request);

	fputc('\n', out);
	for (size_t i = 0; i < COUNT_OF(advice.why); i++)
		policy_print_comment(out, i ? advice.why[i].s
					    : text_of("%s: %s", unit->name, advice.why[i].s).s);
	if (advice.purpose == PURPOSE_UNKNOWN)
		return;
	for_each_port(port, &unit->members) {
		print_replaced(
			out,
			string_of(row_of(member(request->present, "ports"), port->name), "section"),
			port->name);
		if (request->preview && advice.purpose == PURPOSE_ROCE)
			print_writes(out, member(row_of(request->preview, port->name), "writes"),
				     port->name);
	}
	fprintf(out, "port \"%s\" {\n", policy_title(unit->name).s);
	if (advice.role)
		fprintf(out, "    role = %s\n", advice.role);
	if (advice.purpose == PURPOSE_ROCE)
		print_roce_keys(out, unit, &advice);
	else
		fputs("    dcbx = false\n", out);
	fputs("}\n", out);
}

static const char *unit_name(const struct reported_port *port)
{
	return *port->bond ? port->bond : port->name;
}

/* It has no member if an earlier port has stood for it. free() the members' list. */
static struct unit unit_from(const struct reported_port *first, const struct reported_ports *ports)
{
	struct unit unit = { unit_name(first), { allocate(ports->count * sizeof(*first)) } };

	for_each_port(port, ports) {
		if (strcmp(unit_name(port), unit.name) != 0)
			continue;
		if (port < first)
			break;
		unit.members.list[unit.members.count++] = *port;
	}
	return unit;
}

char *suggest_policy(const struct suggest_request *request)
{
	char *text;
	size_t len;
	FILE *out = open_text(&text, &len);

	policy_print_comment(out, "Suggested by dcbctl from what dcbxd sees now. Read it, and run "
				  "'dcbctl reload --dry-run -c FILE' before you install it.");
	policy_print_comment(out, "A port that no section names is left alone. A change that could "
				  "hurt a job waits until its port is idle.");
	policy_print_comment(out,
			     "If lldpd runs here, 'dcbctl export lldpd' makes it only listen on "
			     "these ports.");
	if (!request->preview)
		policy_print_comment(
			out, "dcbxd has not said what loading it would write. It tells only root.");
	print_settings(out, member(request->present, "settings"));
	for_each_port(port, request->ports) {
		struct unit unit = unit_from(port, request->ports);

		if (unit.members.count > 0 && !port->is_function)
			print_unit(out, &unit, request);
		free(unit.members.list);
	}
	fclose(out);
	return text;
}
