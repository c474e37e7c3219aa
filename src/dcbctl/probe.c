/* `dcbctl probe`: takes the marks from the daemon, and sweeps the paths to one address. */
#include <unistd.h>

#include "config/source.h"
#include "dcbctl/client.h"
#include "report/reader.h"
#include "tools/probe/sweep.h"

#define FLOWS_DEFAULT 16
#define SECONDS_BASE 600
#define SECONDS_PER_FLOW 15
#define SECONDS_MAX 86400

static enum status read_flows(const struct cli *cli, size_t *flows)
{
	const char *text = cli->flag[FLAG_FLOWS];
	uint64_t number = FLOWS_DEFAULT;

	if (text && (!parse_number(text, &number) || number < 1 || number > FLOWS_MAX))
		return cli_fail(STATUS_USAGE, "--flows takes 1 to %d, not '%s'", FLOWS_MAX,
				text_escaped(text).s);
	*flows = (size_t)number;
	return STATUS_DONE;
}

static void take_marks(const json_t *json, struct sweep_plan *plan)
{
	struct reported_port port = reported_port_read(json);
	const struct nic_settings *settings =
		port.managed.has & ITEM_BIT(ITEM_CNP_DSCP) ? &port.managed : &port.on_nic;

	plan->dscp = port.roce.place.dscp;
	if (settings->has & ITEM_BIT(ITEM_CNP_DSCP))
		plan->cnp_dscp = (uint8_t)(settings->number[ITEM_CNP_DSCP] % DSCP_COUNT);
	reported_port_clear(&port);
}

/* A VLAN has the marks of the port that it is built on. False if the daemon has no such port. */
static bool ask_marks(const struct cli *cli, struct sweep_plan *plan)
{
	for (struct text name = text_of("%s", cli->args[0]); name.len;
	     name = interface_below(name.s)) {
		char *port = name.s;
		json_t *reply;

		if (client_try(cli, client_request("show", &port, 1), &reply) != STATUS_DONE)
			continue;
		port = json_array_size(member(reply, "ports")) ? port : NULL;
		if (port)
			take_marks(json_array_get(member(reply, "ports"), 0), plan);
		json_decref(reply);
		if (port)
			return true;
	}
	return false;
}

static void choose_marks(const struct cli *cli, int dscp, struct sweep_plan *plan)
{
	if (!ask_marks(cli, plan) && dscp < 0)
		cli_fail(STATUS_DONE,
			 "note: no dcbxd manages %s, so the usual marks are taken; --dscp gives "
			 "another",
			 text_escaped(cli->args[0]).s);
	plan->dscp = dscp < 0 ? plan->dscp : (uint8_t)dscp;
}

static enum status print_result(struct cli *cli, json_t *result)
{
	bool passed = sweep_passed(result);

	if (cli->flag[FLAG_JSON])
		cli_print_json(result);
	else
		sweep_render(&cli->page, result);
	json_decref(result);
	return passed ? STATUS_DONE : STATUS_FAILED;
}

enum status run_probe(struct cli *cli)
{
	struct route route = { 0 };
	struct sweep_plan plan = { &route, 0, ROCE_USUAL_DSCP, ROCE_USUAL_CNP_DSCP,
				   isatty(STDERR_FILENO) };
	enum status status = read_flows(cli, &plan.flows);
	double seconds = SECONDS_BASE + SECONDS_PER_FLOW * (double)plan.flows;
	struct text problem = { 0 };
	struct prober *prober = NULL;
	int dscp;

	if (status != STATUS_DONE || cli_timeout(cli, &seconds) != STATUS_DONE ||
	    cli_dscp(cli, &dscp) != STATUS_DONE)
		return STATUS_USAGE;
	if (!route_parse_destination(&route, cli->args[1], &problem))
		return cli_fail(STATUS_USAGE, "%s", problem.s);
	seconds = seconds < SECONDS_MAX ? seconds : SECONDS_MAX;
	if (route_choose_source(&route, cli->args[0], &problem))
		prober = prober_open(&route, plan.flows, (msec_t)(seconds * 1000), &problem);
	if (!prober)
		return cli_fail(STATUS_FAILED, "%s", problem.s);
	choose_marks(cli, dscp, &plan);
	status = print_result(cli, sweep_run(prober, &plan));
	prober_close(prober);
	return status;
}
