/* `dcbctl compare`: many hosts' reports in, and what stands out among them. */
#include "tools/compare/compare.h"

#include "dcbctl/cli.h"
#include "tools/compare/input.h"

enum status run_compare(struct cli *cli)
{
	struct fleet fleet = { 0 };
	json_t *result;
	bool alike;

	for (size_t i = 0; i < cli->arg_count; i++)
		fleet_read(&fleet, cli->args[i]);
	result = fleet_compare(&fleet);
	fleet_clear(&fleet);
	alike = json_array_size(member(result, "differences")) == 0 &&
		json_array_size(member(result, "unreadable")) == 0;
	if (cli->flag[FLAG_JSON])
		cli_print_json(result);
	else
		fleet_render(&cli->page, result);
	json_decref(result);
	return alike ? STATUS_DONE : STATUS_FAILED;
}
