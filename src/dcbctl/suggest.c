/* `dcbctl suggest`: asks for the ports, and then for what the suggested policy would write. */
#include "export/suggest.h"

#include <stdlib.h>

#include "dcbctl/client.h"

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
	json_t *preview = ask_preview(cli, &request);
	char *policy;

	request.preview = member(preview, "ports");
	policy = suggest_policy(&request);
	if (cli->flag[FLAG_JSON])
		cli_print_new(json_pack("{ss}", "text", policy));
	else
		fputs(policy, stdout);
	warn_of_unheard(ports);
	free(policy);
	json_decref(preview);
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
	if (ports.count > 0)
		print_suggestion(cli, &ports);
	else
		status = cli_fail(STATUS_FAILED, "dcbxd sees no port; give it the policy "
						 "'port \"*\" { observe = true }' first");
	reported_ports_clear(&ports);
	json_decref(reply);
	return status;
}
