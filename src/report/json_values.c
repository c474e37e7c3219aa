/* PFC, ETS and application entries to JSON and back. */
#include "core/model/describe.h"
#include "report/json.h"
#include "util/alloc.h"
#include <ctype.h>
#include <stdlib.h>

json_t *report_string(const char *string)
{
	return string ? json_string_nocheck(text_escaped(string).s) : json_null();
}

json_t *report_priorities(unsigned mask)
{
	json_t *list = json_array();

	for_each_priority(p) {
		if (mask & BIT(p))
			json_array_append_new(list, json_integer(p));
	}
	return list;
}

json_t *report_pfc(uint8_t enable, bool willing)
{
	return json_pack("{so sb}", "priorities", report_priorities(enable), "willing", willing);
}

json_t *report_ets(const struct ets_tables *ets)
{
	json_t *prio_tc = json_array();
	json_t *tc_bw = json_array();
	json_t *tc_tsa = json_array();

	for_each_class(i) {
		json_array_append_new(prio_tc, json_integer(ets->prio_tc[i]));
		json_array_append_new(tc_bw, json_integer(ets->tc_bw[i]));
		json_array_append_new(tc_tsa, json_string_nocheck(tsa_name(ets->tc_tsa[i])));
	}
	return json_pack("{so so so}", "prio_tc", prio_tc, "tc_bw", tc_bw, "tc_tsa", tc_tsa);
}

json_t *report_apps(const struct app_entry *entries, size_t count)
{
	json_t *list = json_array();

	for (size_t i = 0; i < count; i++) {
		const struct app_entry *e = &entries[i];

		json_array_append_new(list,
				      json_pack("{ss si si}", "selector",
						selector_name(e->selector, e->protocol), "protocol",
						e->protocol, "priority", e->priority));
	}
	return list;
}

static bool in_range(const json_t *json, json_int_t max)
{
	return json_is_integer(json) && json_integer_value(json) >= 0 &&
	       json_integer_value(json) <= max;
}

bool read_priorities(const json_t *json, uint8_t *mask)
{
	*mask = 0;
	for (size_t i = 0; i < json_array_size(json); i++) {
		const json_t *priority = json_array_get(json, i);

		if (!in_range(priority, PRIORITY_COUNT - 1))
			return false;
		*mask |= (uint8_t)BIT(json_integer_value(priority));
	}
	return json_is_array(json);
}

bool read_ets(const json_t *json, struct ets_tables *ets)
{
	for_each_class(i) {
		const json_t *tc = json_array_get(member(json, "prio_tc"), i);
		const json_t *bw = json_array_get(member(json, "tc_bw"), i);
		const char *tsa = json_string_value(json_array_get(member(json, "tc_tsa"), i));

		if (!in_range(tc, CLASS_UNLIMITED) || !in_range(bw, UINT8_MAX) || !tsa)
			return false;
		ets->prio_tc[i] = (uint8_t)json_integer_value(tc);
		ets->tc_bw[i] = (uint8_t)json_integer_value(bw);
		ets->tc_tsa[i] = tsa_by_name(tsa) >= 0 ? (uint8_t)tsa_by_name(tsa) : TSA_ETS + 1;
	}
	return true;
}

bool read_app(const json_t *json, struct app_entry *entry)
{
	int selector = selector_by_name(string_of(json, "selector"));

	*entry = (struct app_entry){ selector > 0 ? (uint8_t)selector : 0,
				     (uint8_t)number_of(json, "priority"),
				     (uint16_t)number_of(json, "protocol") };
	return in_range(member(json, "priority"), UINT8_MAX) &&
	       in_range(member(json, "protocol"), UINT16_MAX);
}

bool read_apps(const json_t *json, struct app_set *set)
{
	for (size_t i = 0; i < json_array_size(json); i++) {
		struct app_entry entry;

		if (!read_app(json_array_get(json, i), &entry))
			return false;
		app_set_add(set, entry);
	}
	return json_is_array(json);
}

json_t *report_values(const struct dcb_values *values)
{
	const bool *has = values->has;

	return json_pack("{so so so}", "pfc",
			 has[FEATURE_PFC] ? report_priorities(values->pfc) : json_null(), "ets",
			 has[FEATURE_ETS] ? report_ets(&values->ets) : json_null(), "app",
			 has[FEATURE_APP] ? report_apps(values->app.entry, values->app.count)
					  : json_null());
}

bool read_values(const json_t *json, struct dcb_values *values)
{
	bool *has = values->has;

	for_each_feature(f)
		has[f] = member(json, feature_key(f));
	return json_is_object(json) &&
	       (!has[FEATURE_PFC] || read_priorities(member(json, "pfc"), &values->pfc)) &&
	       (!has[FEATURE_ETS] || read_ets(member(json, "ets"), &values->ets)) &&
	       (!has[FEATURE_APP] || read_apps(member(json, "app"), &values->app));
}

json_t *report_hex(struct bytes octets)
{
	char *hex = allocate(2 * octets.len + 1);
	json_t *json;

	for (size_t i = 0; i < octets.len; i++)
		snprintf(hex + 2 * i, 3, "%02x", octets.data[i]);
	json = json_string_nocheck(hex);
	free(hex);
	return json;
}

FILE *open_text(char **text, size_t *len)
{
	FILE *out = open_memstream(text, len);

	if (!out)
		abort();
	return out;
}

bool read_hex(const char *hex, struct writer *octets)
{
	for (; isxdigit((unsigned char)hex[0]) && isxdigit((unsigned char)hex[1]); hex += 2)
		put_u8(octets, (uint8_t)strtoul((char[]){ hex[0], hex[1], 0 }, NULL, 16));
	return !*hex;
}
