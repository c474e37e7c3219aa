/* `dcbctl compare`: many hosts' reports in, and what stands out among them. */
#include "tools/compare/compare.h"

#include "dcbctl/cli.h"
#include "tools/compare/input.h"
#include "tools/compare/topology.h"

enum format { FORMAT_TEXT, FORMAT_SLURM };

static enum status print_differences(struct cli *cli, struct fleet *fleet)
{
	json_t *result = fleet_compare(fleet);
	bool alike = json_array_size(member(result, "differences")) == 0 &&
		     json_array_size(member(result, "unreadable")) == 0;

	if (cli->flag[FLAG_JSON])
		cli_print_json(result);
	else
		fleet_render(&cli->page, result);
	json_decref(result);
	return alike ? STATUS_DONE : STATUS_FAILED;
}

static void print_notes(const struct fleet *fleet)
{
	if (fleet->skipped)
		cli_fail(STATUS_DONE, "note: skipped %zu line%s outside the reports, such as %s",
			 fleet->skipped, fleet->skipped == 1 ? "" : "s", fleet->first_skipped);
	if (fleet->repeats)
		cli_fail(STATUS_DONE, "note: skipped %zu report%s that a host had already given",
			 fleet->repeats, fleet->repeats == 1 ? "" : "s");
}

enum status run_compare(struct cli *cli)
{
	static const char *const formats[] = { "text", "slurm", NULL };
	struct fleet fleet = { 0 };
	size_t format;
	enum status status = cli_choice("format", cli->flag[FLAG_FORMAT], formats, &format);

	if (status != STATUS_DONE)
		return status;
	if (format == FORMAT_SLURM && cli->flag[FLAG_JSON])
		return cli_fail(STATUS_USAGE, "--json and --format exclude each other");
	if (format != FORMAT_SLURM && cli->flag[FLAG_PORT])
		return cli_fail(STATUS_USAGE, "--port goes only with --format slurm");
	for (size_t i = 0; i < cli->arg_count; i++)
		fleet_read(&fleet, cli->args[i]);
	print_notes(&fleet);
	status = format == FORMAT_SLURM ? fleet_print_slurm(stdout, &fleet, cli->flag[FLAG_PORT])
					: print_differences(cli, &fleet);
	fleet_clear(&fleet);
	return status;
}
