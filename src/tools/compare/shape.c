#include "tools/compare/shape.h"

enum kind { OBJECT, LIST, TEXT, WHOLE_NUMBER, NUMBER, FLAG };

/* A member that is compared. It may be null or absent, since an earlier release may lack it. */
struct shape {
	const char *key; /* NULL ends a table, and "" stands for each element of a list */
	enum kind kind;
	const struct shape *inner;
};

#define END \
	{ \
		NULL \
	}
#define LIST_OF(...) \
	LIST, (const struct shape[]) \
	{ \
		{ "", __VA_ARGS__ }, END \
	}
#define OBJECT_OF(...) \
	OBJECT, (const struct shape[]) \
	{ \
		__VA_ARGS__, END \
	}

static const struct shape pfc[] = { { "priorities", LIST_OF(WHOLE_NUMBER) }, END };
static const struct shape ets[] = {
	{ "prio_tc", LIST_OF(WHOLE_NUMBER) },
	{ "tc_bw", LIST_OF(WHOLE_NUMBER) },
	{ "tc_tsa", LIST_OF(TEXT) },
	END,
};
static const struct shape app[] = {
	{ "selector", TEXT },
	{ "protocol", WHOLE_NUMBER },
	{ "priority", WHOLE_NUMBER },
	END,
};
static const struct shape neighbor[] = {
	{ "chassis_id", TEXT },
	{ "port_id", TEXT },
	{ "system_name", TEXT },
	{ "max_frame_size", WHOLE_NUMBER },
	END,
};
static const struct shape finding[] = {
	{ "id", TEXT },
	{ "severity", TEXT },
	{ "accepted", FLAG },
	END,
};
static const struct shape counter[] = {
	{ "name", TEXT },
	{ "priority", WHOLE_NUMBER },
	{ "total", WHOLE_NUMBER },
	END,
};
static const struct shape roce[] = {
	{ "priority", WHOLE_NUMBER },
	{ "dscp", WHOLE_NUMBER },
	{ "trust", TEXT },
	{ "rdma_device", TEXT },
	{ "pfc_unverified", FLAG },
	{ "managed", FLAG },
	{ "meant", FLAG },
	END,
};
static const struct shape pcie[] = { { "width", WHOLE_NUMBER }, { "gt_per_second", NUMBER }, END };
static const struct shape pcie_settings[] = {
	{ "acs", FLAG },
	{ "max_read_request", WHOLE_NUMBER },
	{ "relaxed_ordering", FLAG },
	END,
};
static const struct shape address[] = { { "address", TEXT }, END };
static const struct shape path[] = {
	{ "speed_mbit", WHOLE_NUMBER },
	{ "vlan_mtu", WHOLE_NUMBER },
	{ "gid_index", WHOLE_NUMBER },
	{ "firmware_version", TEXT },
	{ "driver_version", TEXT },
	{ "iommu", TEXT },
	{ "pcie", OBJECT, pcie },
	{ "pcie_narrowest", OBJECT, pcie },
	{ "pcie_settings", OBJECT, pcie_settings },
	{ "addresses", LIST_OF(OBJECT, address) },
	END,
};

#define COLUMNS(...) \
	OBJECT_OF({ "peer", __VA_ARGS__ }, { "recommended", __VA_ARGS__ }, \
		  { "operational", __VA_ARGS__ }, { "nic", __VA_ARGS__ })

static const struct shape port[] = {
	{ "role", TEXT },
	{ "link", TEXT },
	{ "driver", TEXT },
	{ "mac", TEXT },
	{ "mtu", WHOLE_NUMBER },
	{ "pfc", COLUMNS(OBJECT, pfc) },
	{ "ets", COLUMNS(OBJECT, ets) },
	{ "app", COLUMNS(LIST_OF(OBJECT, app)) },
	{ "roce", OBJECT, roce },
	{ "nic", OBJECT_OF({ "settings", OBJECT }) },
	{ "path", OBJECT, path },
	{ "neighbors", LIST_OF(OBJECT, neighbor) },
	{ "last_neighbor", OBJECT, neighbor },
	{ "counters", LIST_OF(OBJECT, counter) },
	{ "findings", LIST_OF(OBJECT, finding) },
	END,
};
static const struct shape reply[] = {
	{ "version", WHOLE_NUMBER },
	{ "host", OBJECT_OF({ "name", TEXT }, { "version", TEXT }, { "policy_hash", TEXT }) },
	{ "uptime_s", WHOLE_NUMBER },
	{ "findings", LIST_OF(OBJECT, finding) },
	END,
};

static const struct {
	const char *name;
	unsigned types; /* BIT(json_type) */
} kinds[] = {
	[OBJECT] = { "an object", BIT(JSON_OBJECT) },
	[LIST] = { "a list", BIT(JSON_ARRAY) },
	[TEXT] = { "text", BIT(JSON_STRING) },
	[WHOLE_NUMBER] = { "a whole number", BIT(JSON_INTEGER) },
	[NUMBER] = { "a number", BIT(JSON_INTEGER) | BIT(JSON_REAL) },
	[FLAG] = { "true or false", BIT(JSON_TRUE) | BIT(JSON_FALSE) },
};

/* Says "pfc.nic.priorities[0] is not ...". The tables bound the depth.
 * NOLINTNEXTLINE(misc-no-recursion) */
static bool fits(const json_t *json, const struct shape *table, struct text *problem)
{
	for (const struct shape *row = table; row && row->key; row++) {
		for (size_t i = 0; i < (*row->key ? 1 : json_array_size(json)); i++) {
			const json_t *value =
				*row->key ? member(json, row->key) : json_array_get(json, i);

			if (value && !(kinds[row->kind].types & BIT(json_typeof(value))))
				*problem = text_of(" is not %s", kinds[row->kind].name);
			else if (!value || fits(value, row->inner, problem))
				continue;
			*problem = *row->key ? text_of(".%s%s", row->key, problem->s)
					     : text_of("[%zu]%s", i, problem->s);
			return false;
		}
	}
	return true;
}

/* Each is a number, or else a table of numbers that is not compared by its parts. */
static bool settings_fit(json_t *settings, struct text *problem)
{
	const char *key;
	json_t *value;

	json_object_foreach(settings, key, value) {
		const json_t *first = json_is_array(value) ? json_array_get(value, 0) : value;

		if (json_is_string(first) || json_is_real(first)) {
			*problem = text_of(".nic.settings.%s is not a whole number",
					   text_escaped(key).s);
			return false;
		}
	}
	return true;
}

static struct text port_problem(const json_t *json)
{
	const char *name = string_of(json, "name");
	struct text problem = { 0 };

	if (!*name || !member(json, "mtu"))
		return text_of("it is the output of another command than 'dcbctl --json show'");
	if (!json_is_array(member(json, "findings")))
		return text_of("the port %s has no list of findings", text_escaped(name).s);
	if (fits(json, port, &problem) &&
	    settings_fit(member(member(json, "nic"), "settings"), &problem))
		return problem;
	return text_of("in the port %s, %s", text_escaped(name).s, problem.s + 1);
}

struct text shape_problem(const json_t *shown)
{
	const json_t *ports = member(shown, "ports");
	struct text problem = { 0 };

	if (member(shown, "error"))
		return text_of("dcbxd answered with an error: %s",
			       text_escaped(string_of(member(shown, "error"), "message")).s);
	if (!json_is_array(ports))
		return text_of("it is JSON, but not the output of 'dcbctl --json show'");
	if (number_of(shown, "version") > PROTOCOL_VERSION)
		return text_of(
			"it has version %lld of the protocol, and this dcbctl reads version %d",
			number_of(shown, "version"), PROTOCOL_VERSION);
	for (size_t i = 0; !problem.len && i < json_array_size(ports); i++)
		problem = port_problem(json_array_get(ports, i));
	if (!problem.len && !fits(shown, reply, &problem))
		return text_of("in the report, %s", problem.s + 1);
	return problem;
}
