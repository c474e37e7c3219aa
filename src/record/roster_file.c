#include "record/roster_file.h"

#include <ctype.h>
#include <stdlib.h>

#include "core/model/describe.h"
#include "record/faults_json.h"
#include "report/json.h"
#include "util/alloc.h"

static const char *const kinds[LINK_KIND_COUNT] = {
	[LINK_PHYSICAL] = "physical", [LINK_FUNCTION] = "function", [LINK_VETH] = "veth",
	[LINK_BOND] = "bond",	      [LINK_VIRTUAL] = "virtual",
};

static bool is_printable(char c)
{
	return c >= ' ' && c <= '~';
}

/* An interface's name need not be UTF-8, and must read back as it was. */
static json_t *name_to_json(const char *name)
{
	struct text text = { 0 };

	for (; *name; name++) {
		if (is_printable(*name) && *name != '%')
			text_add(&text, "%c", *name);
		else
			text_add(&text, "%%%02x", (uint8_t)*name);
	}
	return json_string(text.s);
}

static bool read_name(const json_t *json, const char *key, char *name, size_t size)
{
	const char *at = json_string_value(member(json, key));
	size_t len = 0;

	for (; at && *at && len + 1 < size; at++) {
		bool coded = *at == '%' && isxdigit((uint8_t)at[1]) && isxdigit((uint8_t)at[2]);

		name[len++] = (char)(coded ? strtol(text_of("%.2s", at + 1).s, NULL, 16) : *at);
		at += coded ? 2 : 0;
	}
	return at && !*at;
}

static bool read_errors(const json_t *list, struct finding_set *errors)
{
	const json_t *name;
	size_t i;

	json_array_foreach(list, i, name) {
		if (!json_is_string(name))
			return false;
		finding_set_put(errors, finding_named(json_string_value(name)), true);
	}
	return json_is_array(list);
}

json_t *known_port_to_json(const struct known_port *port)
{
	const struct link_info *link = &port->link;

	return json_pack("{so ss so so so ss sb sb so sb so sI sO?}", "name",
			 name_to_json(link->name), "address", describe_mac(link->mac).s, "driver",
			 name_to_json(link->driver), "bus", name_to_json(link->bus), "bond",
			 name_to_json(port->bond), "kind", kinds[link->kind], "can_dcb",
			 link->can_dcb, "has_roce", link->has_roce, "faults",
			 faults_to_json(&port->faults, 0), "lent", port->lent, "errors",
			 report_finding_set(&port->errors), "dark_at", (json_int_t)port->dark_at,
			 "roce", port->roce);
}

/* Clients get it as it is. In ASCII JSON, only what is unprintable is escaped by a letter. */
static bool is_printable_object(const json_t *json)
{
	char *text = json_is_object(json) ? json_dumps(json, JSON_ENSURE_ASCII) : NULL;
	bool printable = text;

	for (const char *at = text; printable && *at; at += *at == '\\' ? 2 : 1)
		printable = *at == '\\' ? !isalpha((uint8_t)at[1]) : is_printable(*at);
	free(text);
	return printable;
}

static bool read_link(const json_t *json, struct link_info *link)
{
	while (link->kind < LINK_KIND_COUNT &&
	       strcmp(kinds[link->kind], string_of(json, "kind")) != 0)
		link->kind++;
	link->can_dcb = flag_of(json, "can_dcb");
	link->has_roce = flag_of(json, "has_roce");
	return link->kind < LINK_KIND_COUNT && parse_mac(string_of(json, "address"), &link->mac) &&
	       read_name(json, "name", link->name, sizeof(link->name)) && *link->name &&
	       read_name(json, "driver", link->driver, sizeof(link->driver)) &&
	       read_name(json, "bus", link->bus, sizeof(link->bus));
}

static bool read_port(const json_t *json, struct known_port *port)
{
	*port = (struct known_port){ .lent = flag_of(json, "lent"),
				     .dark_at = (msec_t)number_of(json, "dark_at"),
				     .roce = json_incref(member(json, "roce")) };
	return read_link(json, &port->link) &&
	       read_name(json, "bond", port->bond, sizeof(port->bond)) &&
	       faults_from_json(member(json, "faults"), 0, &port->faults) &&
	       read_errors(member(json, "errors"), &port->errors) &&
	       (!port->roce || is_printable_object(port->roce));
}

void known_port_forget_state(struct known_port *port)
{
	json_decref(port->roce);
	port->roce = NULL;
	port->dark_at = 0;
	port->errors = (struct finding_set){ 0 };
}

static struct text describe_sum(uint64_t sum)
{
	return text_of("%016jx", (uintmax_t)sum);
}

json_t *roster_to_json(json_t *ports, struct machine machine)
{
	return json_pack("{si ss ss so}", "version", ROSTER_VERSION, "machine",
			 describe_sum(machine.board).s, "boot", describe_sum(machine.boot).s,
			 "ports", ports);
}

static const char *roster_from_json(const json_t *json, struct machine machine,
				    struct known_ports *ports)
{
	const json_t *list = member(json, "ports");
	bool valid = number_of(json, "version") == ROSTER_VERSION && json_is_array(list);

	if (number_of(json, "version") > ROSTER_VERSION)
		return "it was written by a later release";
	while (valid && ports->count < json_array_size(list)) {
		ports->port = grow(ports->port, ports->count, sizeof(*ports->port));
		valid = read_port(json_array_get(list, ports->count), &ports->port[ports->count]);
		if (strcmp(string_of(json, "boot"), describe_sum(machine.boot).s) != 0)
			known_port_forget_state(&ports->port[ports->count]);
		ports->count++;
	}
	if (!valid)
		return "a field is missing or out of range";
	return strcmp(string_of(json, "machine"), describe_sum(machine.board).s) == 0
		       ? NULL
		       : "it belongs to another machine";
}

const char *roster_parse(struct bytes text, struct machine machine, struct known_ports *ports)
{
	json_t *json = json_loadb((const char *)text.data, text.len, JSON_REJECT_DUPLICATES, NULL);
	const char *problem;

	*ports = (struct known_ports){ 0 };
	problem = json ? roster_from_json(json, machine, ports) : "it is not valid JSON";
	json_decref(json);
	if (problem)
		known_ports_clear(ports);
	return problem;
}

void known_ports_clear(struct known_ports *ports)
{
	for (size_t i = 0; i < ports->count; i++)
		json_decref(ports->port[i].roce);
	free(ports->port);
	*ports = (struct known_ports){ 0 };
}
