/* The commands that are one request and its answer. */
#include "dcbctl/client.h"
#include "kernel/pcie.h"

/* With its escapes, such a policy still fits a request. */
#define PREVIEW_MAX ((size_t)48 * 1024)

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

/* Only root can read these, and dcbxd has given that right up. */
void cli_add_pcie_settings(json_t *reply)
{
	struct pcie_settings settings;
	json_t *port;
	size_t i;

	json_array_foreach(member(reply, "ports"), i, port) {
		if (member(member(port, "path"), "pcie") &&
		    pcie_read_settings(string_of(port, "name"), string_of(port, "bus"), &settings))
			put(member(port, "path"), "pcie_settings",
			    json_pack("{sb si sb}", "acs", settings.acs, "max_read_request",
				      settings.max_read_request, "relaxed_ordering",
				      settings.relaxed_ordering));
	}
}

enum status run_show(struct cli *cli)
{
	json_t *request = about_ports(cli, "show");
	bool brief = cli->arg_count == 0 && !cli->flag[FLAG_JSON];
	enum status status;
	json_t *reply;

	put(request, "brief", json_boolean(brief));
	status = client_call(cli, request, &reply);
	if (!cli->flag[FLAG_FROM])
		cli_add_pcie_settings(reply);
	if (status == STATUS_DONE)
		cli_print(cli, reply, brief ? NULL : "ports",
			  brief ? render_summary : render_details);
	json_decref(reply);
	return status;
}

enum status run_peer(struct cli *cli)
{
	return ask(cli, about_ports(cli, "peer"), "ports", render_peers);
}

/* The dry run is a request of its own, since a daemon that knew no flag for it would write. */
enum status run_apply(struct cli *cli)
{
	bool all = cli->flag[FLAG_ALL];
	json_t *request;

	if (all ? cli->arg_count > 0 : cli->arg_count == 0 && !cli->flag[FLAG_DRY_RUN])
		return cli_fail(STATUS_USAGE, "%s; usage: dcbctl apply PORT... | --all",
				all ? "--all takes no port" : "too few arguments");
	request = about_ports(cli, cli->flag[FLAG_DRY_RUN] ? "pending" : "apply");
	put(request, "all", json_boolean(all));
	return ask(cli, request, "ports", render_writes);
}

static void render_cleared(struct page *page, const json_t *cleared)
{
	const json_t *port;
	size_t i;

	json_array_foreach(cleared, i, port) {
		const json_t *ids = member(port, "findings");

		page_print(page, STYLE_HEADING, "%s:", string_of(port, "port"));
		for (size_t n = 0; n < json_array_size(ids); n++)
			page_print(page, STYLE_PLAIN, "%s %s", n ? "," : " cleared",
				   json_string_value(json_array_get(ids, n)));
		page_newline(page);
	}
	if (json_array_size(cleared) == 0)
		page_paragraph(page, 0, STYLE_PLAIN, "There was nothing to clear.");
}

enum status run_clear(struct cli *cli)
{
	bool all = cli->flag[FLAG_ALL];
	json_t *request;

	if (all == (cli->arg_count > 0))
		return cli_fail(STATUS_USAGE, "%s; usage: dcbctl clear PORT... | --all",
				all ? "--all takes no port" : "too few arguments");
	request = about_ports(cli, "clear");
	put(request, "all", json_boolean(all));
	return ask(cli, request, "cleared", render_cleared);
}

static void render_reloaded(struct page *page, const json_t *ports)
{
	page_paragraph(page, 0, STYLE_PLAIN, "The policy was reloaded.");
}

/* JSON carries only UTF-8, and a file may have another encoding in its comments. */
static json_t *as_json_text(char *text)
{
	json_t *json = json_string(text);

	for (char *c = text; !json && *c; c++)
		*c = *c & 0x80 ? '?' : *c;
	return json ? json : json_string(text);
}

static enum status preview_file(struct cli *cli, const char *path)
{
	json_t *request;
	char *text;

	if (cli_read_text(path, PREVIEW_MAX, &text) != STATUS_DONE)
		return STATUS_FAILED;
	request = about_ports(cli, "preview");
	put(request, "name", report_string(path));
	put(request, "policy", as_json_text(text));
	free(text);
	return ask(cli, request, "ports", render_writes);
}

enum status run_reload(struct cli *cli)
{
	bool dry_run = cli->flag[FLAG_DRY_RUN];
	json_t *request;

	if (cli->flag[FLAG_CONFIG])
		return dry_run ? preview_file(cli, cli->flag[FLAG_CONFIG])
			       : cli_fail(STATUS_USAGE, "-c needs --dry-run, since dcbxd loads "
							"only its own policy file");
	request = about_ports(cli, "reload");
	put(request, "dry_run", json_boolean(dry_run));
	return ask(cli, request, "ports", dry_run ? render_writes : render_reloaded);
}

static void render_verbatim(struct page *page, const json_t *text)
{
	fputs(json_is_string(text) ? json_string_value(text) : "", page->out);
}

enum status run_metrics(struct cli *cli)
{
	return ask(cli, about_ports(cli, "metrics"), "text", render_verbatim);
}
