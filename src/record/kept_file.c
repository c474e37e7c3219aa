#include "record/kept_file.h"

#include "core/model/describe.h"
#include "record/nic_json.h"
#include "record/state_file.h"
#include "report/json.h"

json_t *kept_to_json(const struct saved_state *saved, const struct link_info *link, bool paused)
{
	json_t *json =
		json_pack("{si ss so so so}", "version", KEPT_VERSION, "address",
			  describe_mac(link->mac).s, "driver", report_string(link->driver),
			  "agreed", report_values(&saved->negotiation.learned), "interrupting",
			  items_to_json(saved->reconcile.ledger.interrupting));

	put_saved_peer(json, &saved->peer);
	if (paused)
		put(json, "paused", json_true());
	return json;
}

static const char *kept_from_json(const json_t *json, const struct link_info *link,
				  struct saved_state *saved)
{
	struct dcb_values *agreed = &saved->negotiation.learned;

	if (number_of(json, "version") > KEPT_VERSION)
		return "it was written by a later release";
	if (number_of(json, "version") != KEPT_VERSION || !member(json, "agreed") ||
	    !read_values(member(json, "agreed"), agreed) || !app_set_valid(&agreed->app) ||
	    (agreed->has[FEATURE_ETS] && objects(ets_validate(&agreed->ets))))
		return "a field is missing or out of range";
	if (strcmp(string_of(json, "address"), describe_mac(link->mac).s) != 0 ||
	    strcmp(string_of(json, "driver"), text_escaped(link->driver).s) != 0)
		return "it belongs to another NIC";
	saved->peer = read_saved_peer(json);
	saved->reconcile.ledger.interrupting = items_from_json(member(json, "interrupting"));
	saved->reconcile.hands = flag_of(json, "paused") ? HANDS_OFF : HANDS_ON;
	return NULL;
}

const char *kept_parse(struct bytes text, const struct link_info *link, struct saved_state *saved)
{
	json_t *json = json_loadb((const char *)text.data, text.len, JSON_REJECT_DUPLICATES, NULL);
	const char *problem = json ? kept_from_json(json, link, saved) : "it is not valid JSON";

	json_decref(json);
	return problem;
}
