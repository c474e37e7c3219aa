/* The commands that are one request and its answer. */
#include "dcbctl/client.h"
#include "report/reader.h"

typedef void renderer(struct page *page, const json_t *ports);

static enum status ask(struct cli *cli, json_t *request, const char *key, renderer *render)
{
	json_t *reply;
	enum status status = client_call(cli, request, &reply);

	if (status == STATUS_DONE)
		cli_print(cli, reply, key, render);
	json_decref(reply);
	return status;
}

static json_t *about_ports(const struct cli *cli, const char *command)
{
	return client_request(command, cli->args, cli->arg_count);
}

enum status run_show(struct cli *cli)
{
	json_t *request = about_ports(cli, "show");
	bool brief = cli->arg_count == 0 && !cli->flag[FLAG_JSON];

	put(request, "brief", json_boolean(brief));
	return ask(cli, request, "ports", brief ? render_summary : render_details);
}

enum status run_peer(struct cli *cli)
{
	return ask(cli, about_ports(cli, "peer"), "ports", render_peers);
}

enum status run_apply(struct cli *cli)
{
	return ask(cli, about_ports(cli, "apply"), "ports", render_writes);
}

static void render_reloaded(struct page *page, const json_t *ports)
{
	page_paragraph(page, 0, STYLE_PLAIN, "The policy was reloaded.");
}

enum status run_reload(struct cli *cli)
{
	json_t *request = about_ports(cli, "reload");

	put(request, "dry_run", json_boolean(cli->flag[FLAG_DRY_RUN]));
	return ask(cli, request, "ports",
		   cli->flag[FLAG_DRY_RUN] ? render_writes : render_reloaded);
}

enum status run_history(struct cli *cli)
{
	return ask(cli, about_ports(cli, "history"), "events", render_history);
}

static void render_verbatim(struct page *page, const json_t *text)
{
	fputs(json_is_string(text) ? json_string_value(text) : "", page->out);
}

enum status run_metrics(struct cli *cli)
{
	return ask(cli, about_ports(cli, "metrics"), "text", render_verbatim);
}

/* With no port nothing was checked, which must not pass for health. */
static bool is_healthy(const json_t *reply)
{
	struct reported_ports ports = reported_ports_read(member(reply, "ports"));
	bool healthy = ports.count > 0;

	for_each_port(port, &ports)
		healthy &= port->errors + port->warnings == 0;
	reported_ports_clear(&ports);
	return healthy;
}

enum status run_check(struct cli *cli)
{
	json_t *request;
	json_t *reply;
	int dscp;
	enum status status = cli_dscp(cli, &dscp);

	if (status != STATUS_DONE)
		return status;
	request = about_ports(cli, "check");
	if (dscp >= 0)
		put(request, "dscp", json_integer(dscp));
	status = client_call(cli, request, &reply);
	if (status == STATUS_DONE)
		cli_print(cli, reply, "ports", render_check);
	if (status == STATUS_DONE && !is_healthy(reply))
		status = STATUS_FAILED;
	json_decref(reply);
	return status;
}
