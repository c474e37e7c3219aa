/* Values in words, the same in reasons, logs and tables, and the names that go beside numbers. */
#ifndef CORE_MODEL_DESCRIBE_H
#define CORE_MODEL_DESCRIBE_H

#include "core/model/dcb_values.h"
#include "util/text.h"
#include "wire/ether.h"

/* "0-2,5", or "none". */
struct text describe_priorities(unsigned mask);
/* "priority 3", "priorities 3,4" or "no priority". */
struct text name_priorities(unsigned mask);
/* "0, 1, 2, 5", as a policy lists them; empty for none. */
struct text describe_priority_list(unsigned mask);
/* "80%", "strict". */
struct text describe_service(const struct ets_tables *ets, uint8_t tc);
/* "tc0 20% (prio 0-2,4-7), tc1 80% (prio 3)". */
struct text describe_ets(const struct ets_tables *ets);
/* "udp 4791 (RoCEv2)", "dscp 26 (AF31)". */
struct text describe_protocol(uint8_t selector, uint16_t protocol);
/* "udp 4791 (RoCEv2) -> 3". */
struct text describe_app(struct app_entry entry);
struct text describe_apps(const struct app_set *set);
/* Any one feature; "unset" if it is absent. */
struct text describe_value(const struct dcb_values *values, enum feature feature);
/* The same for a sentence, in which PFC is "priority 3" or "off". */
struct text describe_feature(const struct dcb_values *values, enum feature feature);
struct text describe_mac(struct mac mac);

/* The names that JSON uses, and back. An unknown value is "reserved", an unknown name -1. */
const char *tsa_name(uint8_t tsa);
int tsa_by_name(const char *name);
const char *selector_name(uint8_t selector, uint16_t protocol);
int selector_by_name(const char *name);
/* "AF31" to 26 in any case, or -1. */
int dscp_by_name(const char *name);
/* Takes colons or hyphens. */
bool parse_mac(const char *string, struct mac *mac);

#endif
