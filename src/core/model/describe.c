#include "core/model/describe.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "core/model/ets.h"

static const char *const dscp_names[DSCP_COUNT] = {
	[0] = "CS0",   [1] = "LE",    [8] = "CS1",   [10] = "AF11", [12] = "AF12", [14] = "AF13",
	[16] = "CS2",  [18] = "AF21", [20] = "AF22", [22] = "AF23", [24] = "CS3",  [26] = "AF31",
	[28] = "AF32", [30] = "AF33", [32] = "CS4",  [34] = "AF41", [36] = "AF42", [38] = "AF43",
	[40] = "CS5",  [44] = "VA",   [46] = "EF",   [48] = "CS6",  [56] = "CS7",
};

static const char *const selector_names[] = {
	[SELECTOR_ETHERTYPE] = "ethertype", [SELECTOR_TCP] = "tcp",   [SELECTOR_UDP] = "udp",
	[SELECTOR_PORT] = "port",	    [SELECTOR_DSCP] = "dscp",
};

static const struct {
	uint8_t value;
	const char *name;
} tsa_names[] = {
	{ TSA_STRICT, "strict" },
	{ TSA_CBS, "cbs" },
	{ TSA_ETS, "ets" },
	{ TSA_VENDOR, "vendor" },
};

static const struct {
	unsigned selectors;
	uint16_t protocol;
	const char *name;
} protocol_names[] = {
	{ BIT(SELECTOR_ETHERTYPE), 0x8906, "FCoE" },
	{ BIT(SELECTOR_ETHERTYPE), 0x8914, "FIP" },
	{ BIT(SELECTOR_ETHERTYPE), 0x8915, "RoCEv1" },
	{ BIT(SELECTOR_UDP) | BIT(SELECTOR_PORT), 4791, "RoCEv2" },
	{ BIT(SELECTOR_TCP) | BIT(SELECTOR_PORT), 3260, "iSCSI" },
	{ BIT(SELECTOR_TCP) | BIT(SELECTOR_PORT), 4420, "NVMe/TCP" },
};

const char *tsa_name(uint8_t tsa)
{
	for (size_t i = 0; i < COUNT_OF(tsa_names); i++) {
		if (tsa_names[i].value == tsa)
			return tsa_names[i].name;
	}
	return "reserved";
}

int tsa_by_name(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(tsa_names); i++) {
		if (strcmp(tsa_names[i].name, name) == 0)
			return tsa_names[i].value;
	}
	return -1;
}

static int index_of(const char *const *names, size_t count, const char *name)
{
	for (size_t i = 0; i < count; i++) {
		if (names[i] && strcasecmp(names[i], name) == 0)
			return (int)i;
	}
	return -1;
}

const char *selector_name(uint8_t selector, uint16_t protocol)
{
	if (selector == SELECTOR_ETHERTYPE && protocol == 0)
		return "default";
	if (selector < COUNT_OF(selector_names) && selector_names[selector])
		return selector_names[selector];
	return "reserved";
}

int selector_by_name(const char *name)
{
	if (strcmp(name, "default") == 0)
		return SELECTOR_ETHERTYPE;
	return index_of(selector_names, COUNT_OF(selector_names), name);
}

int dscp_by_name(const char *name)
{
	return index_of(dscp_names, COUNT_OF(dscp_names), name);
}

static const char *protocol_name(uint8_t selector, uint16_t protocol)
{
	if (selector == SELECTOR_DSCP)
		return protocol < DSCP_COUNT ? dscp_names[protocol] : NULL;
	for (size_t i = 0; selector <= SELECTOR_PORT && i < COUNT_OF(protocol_names); i++) {
		if (protocol_names[i].selectors & BIT(selector) &&
		    protocol_names[i].protocol == protocol)
			return protocol_names[i].name;
	}
	return NULL;
}

struct text describe_priorities(unsigned mask)
{
	struct text text = { 0 };

	while (mask) {
		unsigned first = lowest_bit(mask);
		unsigned run = lowest_bit(~(mask >> first));

		text_separate(&text, ",");
		text_add(&text, "%u", first);
		if (run > 2)
			text_add(&text, "-%u", first + run - 1);
		mask &= ~((run > 2 ? BIT(run) - 1 : 1) << first);
	}
	return text.len ? text : text_of("none");
}

struct text name_priorities(unsigned mask)
{
	if (!mask)
		return text_of("no priority");
	return text_of("priorit%s %s", count_bits(mask) > 1 ? "ies" : "y",
		       describe_priorities(mask).s);
}

struct text describe_priority_list(unsigned mask)
{
	struct text text = { 0 };

	for_each_priority(p) {
		if (mask & BIT(p))
			text_add(&text, "%s%u", text.len ? ", " : "", p);
	}
	return text;
}

struct text describe_service(const struct ets_tables *ets, uint8_t tc)
{
	if (tc >= CLASS_COUNT)
		return text_of("%s", tc == CLASS_UNLIMITED ? "strict" : "reserved");
	if (ets->tc_tsa[tc] == TSA_ETS)
		return text_of("%u%%", ets->tc_bw[tc]);
	return text_of("%s", tsa_name(ets->tc_tsa[tc]));
}

/* As ConnectX has it after a reset. A list of eight such classes would say little at length. */
static bool is_left_to_vendor(const struct ets_tables *ets)
{
	for_each_priority(p) {
		if (ets->prio_tc[p] >= CLASS_COUNT || ets->tc_tsa[ets->prio_tc[p]] != TSA_VENDOR)
			return false;
	}
	for_each_class(tc) {
		if (ets->tc_tsa[tc] == TSA_ETS && ets->tc_bw[tc])
			return false;
	}
	return true;
}

static struct text describe_vendor_ets(const struct ets_tables *ets)
{
	struct text text = text_of("vendor-specific scheduling of priorities 0-7 in classes ");

	for_each_priority(p)
		text_add(&text, "%s%u", p ? "," : "", ets->prio_tc[p]);
	return text;
}

struct text describe_ets(const struct ets_tables *ets)
{
	struct text text = { 0 };

	if (is_left_to_vendor(ets))
		return describe_vendor_ets(ets);
	for (uint8_t tc = 0; tc <= CLASS_UNLIMITED; tc++) {
		unsigned priorities = ets_priorities_in(ets, tc);
		bool has_share = tc < CLASS_COUNT && ets->tc_tsa[tc] == TSA_ETS && ets->tc_bw[tc];

		if (!priorities && !has_share)
			continue;
		text_separate(&text, ", ");
		text_add(&text, "tc%u %s%s (prio %s)", tc, describe_service(ets, tc).s,
			 tc < CLASS_COUNT && ets->tc_tsa[tc] == TSA_VENDOR ? "-specific" : "",
			 describe_priorities(priorities).s);
	}
	return text;
}

struct text describe_protocol(uint8_t selector, uint16_t protocol)
{
	const char *name = protocol_name(selector, protocol);
	struct text text = text_of("%s", selector_name(selector, protocol));

	if (selector != SELECTOR_ETHERTYPE)
		text_add(&text, " %u", protocol);
	else if (protocol != 0)
		text_add(&text, " 0x%04x", protocol);
	if (name)
		text_add(&text, " (%s)", name);
	return text;
}

struct text describe_app(struct app_entry entry)
{
	return text_of("%s -> %u", describe_protocol(entry.selector, entry.protocol).s,
		       entry.priority);
}

struct text describe_apps(const struct app_set *set)
{
	const size_t shown = set->count > 5 ? 4 : set->count;
	struct text text = { 0 };

	for (size_t i = 0; i < shown; i++) {
		text_separate(&text, ", ");
		text_add(&text, "%s", describe_app(set->entry[i]).s);
	}
	if (shown < set->count)
		text_add(&text, " and %zu more", set->count - shown);
	return text.len ? text : text_of("empty");
}

struct text describe_value(const struct dcb_values *values, enum feature feature)
{
	if (!values->has[feature])
		return text_of("unset");
	if (feature == FEATURE_PFC)
		return describe_priorities(values->pfc);
	return feature == FEATURE_ETS ? describe_ets(&values->ets) : describe_apps(&values->app);
}

struct text describe_feature(const struct dcb_values *values, enum feature feature)
{
	if (feature != FEATURE_PFC || !values->has[feature])
		return describe_value(values, feature);
	return values->pfc ? name_priorities(values->pfc) : text_of("off");
}

struct text describe_mac(struct mac mac)
{
	const uint8_t *o = mac.octet;

	return text_of("%02x:%02x:%02x:%02x:%02x:%02x", o[0], o[1], o[2], o[3], o[4], o[5]);
}

bool parse_mac(const char *string, struct mac *mac)
{
	if (strlen(string) != 3 * MAC_LEN - 1)
		return false;
	for (size_t i = 0; i < MAC_LEN; i++) {
		const char *at = string + 3 * i;

		if (!isxdigit((unsigned char)at[0]) || !isxdigit((unsigned char)at[1]) ||
		    !strchr(":-", at[2]))
			return false;
		mac->octet[i] = (uint8_t)strtoul(at, NULL, 16);
	}
	return true;
}
