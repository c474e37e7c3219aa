/*
 * Port state as JSON: the one description of the data. The control socket carries it, --json
 * prints it, and the text and the metrics are rendered from it. Fields may be added, but never
 * renamed or retyped; an absent value is null and a list is always a list. Every string in it is
 * printable ASCII. Each function returns a new reference.
 */
#ifndef REPORT_JSON_H
#define REPORT_JSON_H

#include <jansson.h>

#include "core/findings/findings.h"
#include "util/time.h"

#define PROTOCOL_VERSION 1

/* How much is told of a neighbour. Parsing the reply is most of what `dcbctl show` costs. */
enum detail { DETAIL_LABEL, DETAIL_IDENTITY, DETAIL_TLVS };

json_t *report_port(const struct port_view *port, msec_t now);
/* Only what the one-line summary needs, in the same shape. */
json_t *report_port_brief(const struct port_view *port, msec_t now);
/* The port's name and all that each neighbour advertises. */
json_t *report_peers(const struct port_view *port, msec_t now);
json_t *report_neighbor(const struct neighbor *neighbor, enum detail detail, msec_t now);
/* The name, the state, the findings and the whole chain. */
json_t *report_check(const struct port_view *port, msec_t now);
/* Without `with_proofs`, the chain lists only the links that are not proven. */
void report_add_verdict(json_t *json, const struct port_view *port, bool with_proofs, msec_t now);
/* The brief form, with the neighbours' identities and the counters of LLDP and of the NIC. */
json_t *report_port_counters(const struct port_view *port, msec_t now);
/* Adds to a port or its check where a DSCP goes, and a finding if that is not lossless. */
void report_add_dscp(json_t *json, const struct port_view *port, uint8_t dscp);
/* Adds to a port its SR-IOV functions. It takes over `here`, a list of report_function(). */
void report_add_functions(json_t *json, const struct port_view *port, json_t *here);
json_t *report_function(const struct link_info *link);
/* A row for each counter that the driver has. */
json_t *report_counters(const struct port_view *port);
/* The speed, the versions, PCIe and the RDMA port. Null where there is no real NIC. */
json_t *report_path(const struct port_view *port);
json_t *report_roce(const struct port_view *port);
/* A row for each setting that the policy manages. */
json_t *report_settings(const struct port_view *port);
json_t *report_finding(const struct finding *finding);
/* A list of their ids. */
json_t *report_finding_set(const struct finding_set *set);
/* The writes that the NIC lacks, held or not, as its model predicts them. */
json_t *report_pending_writes(const struct port_view *port);
/* Whether the port is in use, and by whom. Null where there is no NIC. */
json_t *report_use(const struct port_view *port, msec_t now);
/* Only what the last survey found. */
json_t *report_users(const struct use *use);
const char *user_kind_name(enum user_kind kind);
json_t *report_event(const struct port_event *event);

/* The values. */
json_t *report_priorities(unsigned mask);
json_t *report_pfc(uint8_t enable, bool willing);
json_t *report_ets(const struct ets_tables *ets);
json_t *report_apps(const struct app_entry *entries, size_t count);
json_t *report_values(const struct dcb_values *values);
json_t *report_nic_settings(const struct nic_settings *settings);
json_t *report_hex(struct bytes octets);
/* False if more than pairs of digits follow. */
bool read_hex(const char *hex, struct writer *octets);
/* Null for NULL; anything unprintable is escaped. */
json_t *report_string(const char *string);

/* And back. False if the JSON has another shape. */
bool read_priorities(const json_t *json, uint8_t *mask);
bool read_ets(const json_t *json, struct ets_tables *ets);
bool read_app(const json_t *json, struct app_entry *entry);
bool read_apps(const json_t *json, struct app_set *set);
void read_nic_settings(const json_t *json, struct nic_settings *settings);
bool read_values(const json_t *json, struct dcb_values *values);

/* open_memstream(), which cannot fail. */
FILE *open_text(char **text, size_t *len);

/* Shorthands. Reading gives "", 0 or false where the member is missing or of another type. */
static inline void put(json_t *object, const char *key, json_t *value)
{
	json_object_set_new_nocheck(object, key, value);
}

static inline json_t *member(const json_t *object, const char *key)
{
	json_t *value = json_object_get(object, key);

	return json_is_null(value) ? NULL : value;
}

static inline const char *string_of(const json_t *object, const char *key)
{
	const char *string = json_string_value(json_object_get(object, key));

	return string ? string : "";
}

static inline long long number_of(const json_t *object, const char *key)
{
	return json_integer_value(json_object_get(object, key));
}

static inline bool flag_of(const json_t *object, const char *key)
{
	return json_is_true(json_object_get(object, key));
}

#endif
