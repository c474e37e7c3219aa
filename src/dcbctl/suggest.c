/* `dcbctl suggest`: asks for the ports, and then for what the suggested policy would write. */
#include "tools/export/suggest.h"

#include <stdlib.h>

#include "dcbctl/client.h"
#include "kernel/files.h"

static bool is_ipv4_default(const char *line, char interface[16])
{
	char mask[9];

	return sscanf(line, "%15s %*s %*s %*s %*s %*s %*s %8s", interface, mask) == 2 &&
	       strcmp(mask, "00000000") == 0 && strcmp(interface, "*") != 0;
}

static bool is_ipv6_default(const char *line, char interface[16])
{
	return sscanf(line, "%*s 00 %*s %*s %*s %*s %*s %*s %*s %15s", interface) == 1 &&
	       strcmp(interface, "lo") != 0;
}

static const struct {
	const char *path;
	bool (*is_default)(const char *line, char interface[16]);
} tables[] = { { "/proc/net/route", is_ipv4_default },
	       { "/proc/net/ipv6_route", is_ipv6_default } };

static void note_default_route(struct reported_ports *ports, const char *interface, bool is_main)
{
	for (size_t i = 0; i < ports->count; i++) {
		struct reported_port *port = &ports->list[i];

		if (port->shares_default || !interface_rests_on(interface, port->name))
			continue;
		port->default_route = true;
		port->main_route |= is_main;
	}
}

/*
 * The daemon knows the default routes that closing a port would delete, in any table, but neither a
 * bond's nor which one the host uses. The kernel lists that one first.
 */
static void find_default_routes(struct reported_ports *ports)
{
	bool found = false;

	for (size_t i = 0; i < COUNT_OF(tables); i++) {
		FILE *table = fopen(tables[i].path, "re");
		char line[256];

		while (table && fgets(line, sizeof(line), table)) {
			char interface[16];

			if (tables[i].is_default(line, interface)) {
				note_default_route(ports, interface, !found);
				found = true;
			}
		}
		if (table)
			fclose(table);
	}
}

/* The daemon answers this only to those who may reload. NULL for the others. */
static json_t *ask_preview(const struct cli *cli, const struct suggest_request *request)
{
	json_t *question = client_request("preview", NULL, 0);
	char *policy = suggest_policy(request);
	json_t *reply;

	put(question, "policy", json_string(policy));
	free(policy);
	if (client_try(cli, question, &reply) != STATUS_DONE)
		cli_fail(STATUS_DONE,
			 "note: dcbxd does not say what loading this would interrupt; run it "
			 "as root");
	return reply;
}

static void warn_of_unheard(const struct reported_ports *ports)
{
	for_each_port(port, ports) {
		if (port->link_up && !port->settled && !port->neighbor.present)
			cli_fail(STATUS_DONE,
				 "warning: %s has not heard its switch yet; run 'dcbctl wait', "
				 "and then this again",
				 port->name);
	}
}

static void print_suggestion(struct cli *cli, const struct reported_ports *ports)
{
	struct suggest_request request = { ports, cli->flag[FLAG_PROFILE] };
	json_t *present;
	json_t *preview;
	char *policy;

	client_try(cli, client_request("policy", NULL, 0), &present);
	request.present = present;
	preview = ask_preview(cli, &request);
	request.preview = member(preview, "ports");
	policy = suggest_policy(&request);
	if (cli->flag[FLAG_JSON])
		cli_print_new(json_pack("{ss}", "text", policy));
	else
		fputs(policy, stdout);
	warn_of_unheard(ports);
	free(policy);
	json_decref(preview);
	json_decref(present);
}

enum status run_suggest(struct cli *cli)
{
	static const char *const profiles[] = { "roce", "roce-training", "roce-mixed", "roce-lossy",
						NULL };
	struct reported_ports ports;
	json_t *reply;
	size_t index;
	enum status status = cli_choice("profile", cli->flag[FLAG_PROFILE], profiles, &index);

	if (status == STATUS_DONE)
		status = client_call(cli, client_request("show", NULL, 0), &reply);
	if (status != STATUS_DONE)
		return status;
	ports = reported_ports_read(reply);
	find_default_routes(&ports);
	if (ports.count > 0)
		print_suggestion(cli, &ports);
	else
		status = cli_fail(STATUS_FAILED, "dcbxd sees no port; give it the policy "
						 "'port \"*\" { observe = true }' first");
	reported_ports_clear(&ports);
	json_decref(reply);
	return status;
}
