#include "record/nic_json.h"

#include <arpa/inet.h>

static const char *const loss_names[LOSS_COUNT] = {
	[LOSS_DEFAULT_ROUTE] = "default", [LOSS_NEXTHOP_DEFAULT] = "nexthop_default",
	[LOSS_ROUTE] = "other",		  [LOSS_NEXTHOP_ROUTE] = "nexthop_other",
	[LOSS_NEXTHOP] = "nexthops",	  [LOSS_IPV6_ADDRESS] = "ipv6_addresses",
	[LOSS_HIDDEN] = "hidden",	  [LOSS_UNREAD] = "unread",
	[LOSS_NEIGHBOR] = "neighbors",	  [LOSS_FRAIL_NEIGHBOR] = "frail_neighbors",
};

static json_t *routes_json(const struct routes *routes)
{
	json_t *json =
		json_pack("{si si si}", "ipv6", routes->ipv6_count, "defaults",
			  routes->default_count, "shared_defaults", routes->shared_default_count);

	for (enum loss loss = 0; loss < LOSS_COUNT; loss++) {
		const struct route_sample *sample = &routes->of[loss];

		if (sample->count)
			put(json, loss_names[loss],
			    json_pack("{si ss si}", "count", sample->count, "first",
				      describe_route_address(sample).s, "prefix_length",
				      sample->prefix_length));
	}
	return json;
}

static void read_routes(const json_t *json, struct routes *routes)
{
	routes->ipv6_count = (uint16_t)number_of(json, "ipv6");
	routes->default_count = (uint16_t)number_of(json, "defaults");
	routes->shared_default_count = (uint16_t)number_of(json, "shared_defaults");
	for (enum loss loss = 0; loss < LOSS_COUNT; loss++) {
		const json_t *row = member(json, loss_names[loss]);
		struct route_sample *sample = &routes->of[loss];

		sample->count = (uint16_t)number_of(row, "count");
		sample->prefix_length = (uint8_t)number_of(row, "prefix_length");
		if (inet_pton(AF_INET, string_of(row, "first"), sample->octet) == 1)
			sample->family = IANA_FAMILY_IPV4;
		else if (inet_pton(AF_INET6, string_of(row, "first"), sample->octet) == 1)
			sample->family = IANA_FAMILY_IPV6;
	}
}

static json_t *vlans_json(const struct addressed_vlans *vlans)
{
	json_t *listed = json_array();

	for (size_t i = 0; i < smaller(vlans->count, LISTED_VLANS); i++)
		json_array_append_new(listed, json_pack("{so sI sI}", "name",
							report_string(vlans->vlan[i].name.s), "map",
							(json_int_t)vlans->vlan[i].map, "id",
							(json_int_t)vlans->vlan[i].id));
	return json_pack("{sI so}", "count", (json_int_t)vlans->count, "listed", listed);
}

static void read_vlans(const json_t *json, struct addressed_vlans *vlans)
{
	*vlans = (struct addressed_vlans){ (uint32_t)number_of(json, "count") };
	for (size_t i = 0; i < smaller(vlans->count, LISTED_VLANS); i++) {
		const json_t *row = json_array_get(member(json, "listed"), i);
		struct vlan_egress *vlan = &vlans->vlan[i];

		set_string(vlan->name.s, sizeof(vlan->name.s), string_of(row, "name"));
		vlan->map = (uint32_t)number_of(row, "map");
		vlan->id = (uint32_t)number_of(row, "id");
	}
}

json_t *lookup_to_json(const struct lookup *lookup)
{
	return json_pack("{ss si sI so so ss ss ss}", "outcome",
			 lookup_outcome_name(lookup->outcome), "traits", lookup->traits, "index",
			 (json_int_t)lookup->index, "interface", report_string(lookup->interface),
			 "other", report_string(lookup->other), "source",
			 describe_prefix(&lookup->source).s, "destination",
			 describe_prefix(&lookup->destination).s, "gateway",
			 describe_prefix(&lookup->gateway).s);
}

struct lookup lookup_from_json(const json_t *json)
{
	struct lookup lookup = { .index = (uint32_t)number_of(json, "index"),
				 .traits = (uint8_t)number_of(json, "traits"),
				 .source = prefix_parse(string_of(json, "source")),
				 .destination = prefix_parse(string_of(json, "destination")),
				 .gateway = prefix_parse(string_of(json, "gateway")) };

	for (enum lookup_outcome outcome = 0; outcome < LOOKUP_OUTCOME_COUNT; outcome++) {
		if (strcmp(string_of(json, "outcome"), lookup_outcome_name(outcome)) == 0)
			lookup.outcome = (uint8_t)outcome;
	}
	set_string(lookup.interface, sizeof(lookup.interface), string_of(json, "interface"));
	set_string(lookup.other, sizeof(lookup.other), string_of(json, "other"));
	return lookup;
}

static json_int_t load_number(const void *field, size_t size)
{
	if (size == sizeof(uint64_t))
		return *(const int64_t *)field;
	if (size == sizeof(uint8_t))
		return *(const uint8_t *)field;
	return size == sizeof(uint16_t) ? *(const uint16_t *)field : *(const uint32_t *)field;
}

static void store_number(void *field, size_t size, json_int_t number)
{
	if (size == sizeof(uint8_t))
		*(uint8_t *)field = (uint8_t)number;
	else if (size == sizeof(uint16_t))
		*(uint16_t *)field = (uint16_t)number;
	else if (size == sizeof(uint32_t))
		*(uint32_t *)field = (uint32_t)number;
	else
		*(int64_t *)field = number;
}

static json_t *field_to_json(const struct nic_field *field, const void *value)
{
	const struct rdma_port *rdma = value;

	switch (field->kind) {
	case FIELD_SETTINGS:
		return report_nic_settings(value);
	case FIELD_FLAG:
		return json_boolean(*(const bool *)value);
	case FIELD_NUMBER:
		return json_integer(load_number(value, field->size));
	case FIELD_ITEMS:
		return items_to_json(*(const item_set *)value);
	case FIELD_TEXT:
		return report_string(value);
	case FIELD_RDMA:
		return json_pack("{so sI}", "device", report_string(rdma->device), "port",
				 (json_int_t)rdma->port);
	case FIELD_VLANS:
		return vlans_json(value);
	case FIELD_LOOKUP:
		return lookup_to_json(value);
	case FIELD_ROUTES:
		return routes_json(value);
	case FIELD_VALUES:
		break;
	}
	return json_null();
}

static void field_from_json(const struct nic_field *field, const json_t *json, void *value)
{
	struct rdma_port *rdma = value;

	switch (field->kind) {
	case FIELD_SETTINGS:
		read_nic_settings(json, value);
		break;
	case FIELD_FLAG:
		*(bool *)value = json_is_true(json);
		break;
	case FIELD_NUMBER:
		store_number(value, field->size, json_integer_value(json));
		break;
	case FIELD_ITEMS:
		*(item_set *)value = items_from_json(json);
		break;
	case FIELD_TEXT:
		set_string(value, field->size, json_is_string(json) ? json_string_value(json) : "");
		break;
	case FIELD_RDMA:
		set_string(rdma->device, sizeof(rdma->device), string_of(json, "device"));
		rdma->port = (uint32_t)number_of(json, "port");
		break;
	case FIELD_VLANS:
		read_vlans(json, value);
		break;
	case FIELD_LOOKUP:
		*(struct lookup *)value = lookup_from_json(json);
		break;
	case FIELD_ROUTES:
		read_routes(json, value);
		break;
	case FIELD_VALUES:
		break;
	}
}

static bool is_zero(const char *value, size_t size)
{
	return !*value && memcmp(value, value + 1, size - 1) == 0;
}

/* Two fields have no key: the values are members of the object itself, and no mode is a null. */
json_t *nic_to_json(const struct nic_state *nic)
{
	json_t *json = report_values(&nic->values);

	for_each_nic_field(field) {
		const char *value = (const char *)nic + field->offset;

		/* A recording keeps few kilobytes, and what is left out reads as zero. */
		if (field->key && (field->configuration || !is_zero(value, field->size)))
			put(json, field->key, field_to_json(field, value));
	}
	if (!nic->has_mode)
		put(json, "mode", json_null());
	return json;
}

bool nic_from_json(const json_t *json, struct nic_state *nic)
{
	for_each_nic_field(field) {
		if (field->key)
			field_from_json(field, member(json, field->key),
					(char *)nic + field->offset);
	}
	nic->has_mode = member(json, "mode");
	return read_values(json, &nic->values);
}

json_t *items_to_json(item_set items)
{
	json_t *list = json_array();

	for_each_item(item) {
		if (items & ITEM_BIT(item))
			json_array_append_new(list, json_string(nic_item_name(item)));
	}
	return list;
}

item_set items_from_json(const json_t *list)
{
	item_set items = 0;

	for (size_t i = 0; i < json_array_size(list); i++) {
		const char *name = json_string_value(json_array_get(list, i));

		if (name && item_named(name) != ITEM_COUNT)
			items |= ITEM_BIT(item_named(name));
	}
	return items;
}
