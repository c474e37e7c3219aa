/* The NIC's counters as totals and rates, and the answer to "is this DSCP lossless here?". */
#include "core/findings/qos_path.h"
#include "core/findings/status.h"
#include "report/json.h"

json_t *report_counters(const struct port_view *port)
{
	const struct counters *counters = port->counters;
	const struct counter_sample *totals = counters ? counters_totals(counters) : NULL;
	json_t *rows = json_array();

	for (unsigned slot = 0; counters && slot < COUNTER_SLOTS; slot++) {
		for (enum counter c = 0; c < COUNTER_COUNT; c++) {
			double rate;
			bool has_rate = counters_rate(counters, c, slot, &rate);

			if (!(totals->has[c] & BIT(slot)))
				continue;
			json_array_append_new(
				rows,
				json_pack("{ss so sI so}", "name", counter_name_in(c, slot).s,
					  "priority",
					  slot >= WHOLE_PORT ? json_null() : json_integer(slot),
					  "total", (json_int_t)(totals->value[c][slot] & INT64_MAX),
					  "rate", has_rate ? json_real(rate) : json_null()));
		}
	}
	if (counters)
		json_array_append_new(rows, json_pack("{ss sn sI sn}", "name", "carrier_losses",
						      "priority", "total",
						      (json_int_t)port->self.link->carrier_downs,
						      "rate"));
	return rows;
}

void report_add_dscp(json_t *json, const struct port_view *port, uint8_t dscp)
{
	struct path path = path_of_dscp(port, dscp);
	struct finding lossy = { FINDING_DSCP_LOSSY, LEVEL_ERROR, describe_path(port, path) };
	struct roce roce = port_roce(port);

	put(json, "dscp",
	    json_pack("{si si si sb ss}", "dscp", dscp, "tos", roce_tos(dscp), "priority",
		      path.priority, "lossless", path_is_lossless(path), "path", lossy.evidence.s));
	if (path_is_lossless(path))
		return;
	if (path.basis == PATH_PCP)
		finding_fix(
			&lossy,
			"Set 'roce { trust = dscp }', or send the traffic over a VLAN with PCP %u.",
			roce.priority);
	else if (dscp == roce.dscp)
		finding_fix(&lossy, "That is RoCE's own DSCP; see the other findings.");
	else
		finding_fix(&lossy,
			    "Set 'app { priority %u { dscp = {%u} } }' and the same map at the "
			    "switch, or mark the traffic with DSCP %u (ToS %u).",
			    roce.priority, dscp, roce.dscp, roce_tos(roce.dscp));
	json_array_append_new(member(json, "findings"), report_finding(&lossy));
}
