/* A reading of a NIC as JSON and back, field by field as core/model/nic_state.h lists them. */
#ifndef RECORD_NIC_JSON_H
#define RECORD_NIC_JSON_H

#include "report/json.h"

json_t *nic_to_json(const struct nic_state *nic);
/* `nic` must be zeroed. A field that the JSON lacks stays so. False if it has another shape. */
bool nic_from_json(const json_t *json, struct nic_state *nic);

/* Items go by name, since their numbers change between releases. An unknown name is skipped. */
json_t *lookup_to_json(const struct lookup *lookup);
struct lookup lookup_from_json(const json_t *json);
json_t *items_to_json(item_set items);
item_set items_from_json(const json_t *list);

#endif
