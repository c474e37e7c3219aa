#include "core/model/lookup.h"

#include "util/hash.h"

bool lookup_lacks(const struct lookup *own, const struct lookup *other)
{
	const struct prefix *fabric = &other->destination;

	if (!own->outcome || !lookup_leads_out(other))
		return false;
	if (!lookup_leads_out(own))
		return !prefix_contains(&own->source, fabric) ||
		       own->source.length > fabric->length;
	return prefix_contains(fabric, &own->source) &&
	       !prefix_contains(fabric, &own->destination) &&
	       !prefix_contains(&own->destination, fabric);
}

uint32_t far_addresses_fingerprint(const struct far_addresses *list)
{
	if (!list->address[0].family)
		return 0;
	return (uint32_t)fingerprint((struct bytes){ (const uint8_t *)list, sizeof(*list) }) | 1;
}

struct text describe_far_addresses(const struct far_addresses *list)
{
	struct text text = { 0 };

	for_each_far_address(address, list) {
		text_separate(&text, ", ");
		text_add(&text, "%s", describe_host(address).s);
	}
	return text;
}

const char *lookup_outcome_name(enum lookup_outcome outcome)
{
	static const char *const names[LOOKUP_OUTCOME_COUNT] = {
		"none",	     "subnet",	   "routed",  "filtered", "announced",
		"contested", "unanswered", "astray",  "no-route", "no-source",
		"down",	     "duplicate",  "unasked", "asked",	  "silent",
	};

	return outcome < COUNT_OF(names) ? names[outcome] : NULL;
}

const char *membership_name(enum membership membership)
{
	static const char *const names[MEMBERSHIP_COUNT] = {
		"unknown", "active", "standby",	   "aggregated", "bond-down",
		"too-few", "failed", "no-partner", "outside",	 "not-in-step",
	};

	return membership < COUNT_OF(names) ? names[membership] : NULL;
}
