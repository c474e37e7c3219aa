#include "dcbxd/common/selection.h"

static bool on_command_line(const struct options *options, const char *name)
{
	for (size_t i = 0; name && i < options->port_count; i++) {
		if (strcmp(options->ports[i], name) == 0)
			return true;
	}
	return false;
}

void selection_finish(const struct options *options, struct config *config)
{
	if (options->port_count > 0)
		config_finish(config);
	else
		config_finish_observing(config);
}

struct port_query selection_query(const struct options *options, const struct link_info *link,
				  const char *bond)
{
	return (struct port_query){
		link, bond, on_command_line(options, link->name) || on_command_line(options, bond)
	};
}

bool selection_permits(const struct options *options, const struct port_query *query)
{
	return options->port_count == 0 || query->named;
}

bool selection_resolve(const struct options *options, const struct config *config,
		       const struct port_query *query, struct port_policy *policy)
{
	if (!selection_permits(options, query) || !config_resolve(config, query, policy))
		return false;
	policy->observe |= options->observe;
	policy->observe_forced = options->observe;
	return true;
}
