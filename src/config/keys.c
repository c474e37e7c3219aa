#include "config/keys.h"

static const struct scope_info scopes[SCOPE_COUNT] = {
	[SCOPE_TOP] = { "root", SCOPE_COUNT, false },
	[SCOPE_PORT] = { "port", SCOPE_TOP, true },
	[SCOPE_ADVERTISE] = { "advertise", SCOPE_PORT, false },
	[SCOPE_PFC] = { "pfc", SCOPE_PORT, false },
	[SCOPE_ETS] = { "ets", SCOPE_PORT, false },
	[SCOPE_APP] = { "app", SCOPE_PORT, false },
	[SCOPE_ROCE] = { "roce", SCOPE_PORT, false },
	[SCOPE_EXPECT] = { "expect", SCOPE_PORT, false },
	[SCOPE_LIMITS] = { "limits", SCOPE_PORT, false },
	[SCOPE_MARKS] = { "marks", SCOPE_PORT, false },
	[SCOPE_BUFFER] = { "buffer", SCOPE_PORT, true },
	[SCOPE_CLASS] = { "class", SCOPE_ETS, true },
	[SCOPE_PRIORITY] = { "priority", SCOPE_APP, true },
};

static const char *const dialects[] = { "auto", "ieee", "cee", NULL };
static const char *const profiles[] = { "none",	      "roce",	    "roce-training",
					"roce-mixed", "roce-lossy", NULL };
static const char *const trusts[] = { "dscp", "pcp", NULL };
static const char *const pauses[] = { "auto", "keep", "off", "rx", "tx", "on", NULL };
static const char *const buffer_modes[] = { "keep", "auto", "", NULL };
static const char *const port_ids[] = { "mac", "name", NULL };
static const char *const disruptive[] = { "idle", "hold", "allow", NULL };

#define IN(type, field) \
	.offset = offsetof(struct type, field), .size = sizeof(((struct type *)0)->field)
#define POLICY(field) IN(port_values, policy.field)
#define MARKS(field) .marks = offsetof(struct port_values, field)
#define WILLING(feature) "willing", KEY_BOOL, POLICY(willing[feature]), MARKS(own_willing[feature])
#define ADVERTISE(name, tlv) SCOPE_ADVERTISE, name, KEY_BOOL, POLICY(advertise[tlv])
#define LIMIT(name, field) \
	SCOPE_LIMITS, name, KEY_NUMBER, POLICY(limits.field), .min = 1, .max = 1000000000
#define PROTOCOLS(name, which, low, high) \
	SCOPE_PRIORITY, name, KEY_PROTOCOLS, .selector = (which), .min = (low), .max = (high)

static const struct key keys[] = {
	{ SCOPE_TOP, "user", KEY_STRING, IN(daemon_settings, user) },
	{ SCOPE_TOP, "control-group", KEY_STRING, IN(daemon_settings, control_group) },
	{ SCOPE_TOP, "metrics-listen", KEY_ADDRESS, IN(daemon_settings, metrics_listen) },

	{ SCOPE_PORT, "driver", KEY_STRING, IN(port_values, driver) },
	{ SCOPE_PORT, "virtual", KEY_BOOL, IN(port_values, virtual) },
	{ SCOPE_PORT, "profile", KEY_CHOICE, POLICY(profile), .choices = profiles },
	{ SCOPE_PORT, "role", KEY_NAME, POLICY(role) },
	{ SCOPE_PORT, .settings = SECTION_PORT },
	{ SCOPE_PORT, "buffers", KEY_CHOICE, POLICY(buffer_mode), MARKS(policy.buffer_mode_given),
	  .choices = buffer_modes },
	{ SCOPE_PORT, "enabled", KEY_BOOL, POLICY(enabled) },
	{ SCOPE_PORT, "observe", KEY_BOOL, POLICY(observe) },
	{ SCOPE_PORT, "dcbx", KEY_BOOL, POLICY(dcbx) },
	{ SCOPE_PORT, "transmit", KEY_BOOL, POLICY(transmit) },
	{ SCOPE_PORT, "port-id", KEY_CHOICE, POLICY(port_id), .choices = port_ids },
	{ SCOPE_PORT, "chassis-id", KEY_STRING, POLICY(chassis_id) },
	{ SCOPE_PORT, "willing", KEY_BOOL, IN(port_values, willing) },
	{ SCOPE_PORT, "dialect", KEY_CHOICE, POLICY(dialect), .choices = dialects },
	{ SCOPE_PORT, "tx-interval", KEY_NUMBER, POLICY(tx_interval), .min = 1, .max = 3600 },
	{ SCOPE_PORT, "tx-hold", KEY_NUMBER, POLICY(tx_hold), .min = 1, .max = 100 },
	{ SCOPE_PORT, "peer-grace", KEY_NUMBER, POLICY(peer_grace), .max = 365 * 86400,
	  .word = "forever", .word_value = GRACE_FOREVER },
	{ SCOPE_PORT, "disruptive", KEY_CHOICE, POLICY(disruptive), .choices = disruptive },
	{ SCOPE_PORT, "take-over", KEY_BOOL, POLICY(take_over) },
	{ SCOPE_PORT, "functions", KEY_BOOL, POLICY(functions) },
	{ SCOPE_PORT, "ignore", KEY_FINDINGS, POLICY(treated[TREAT_IGNORE]) },
	{ SCOPE_PORT, "warn", KEY_FINDINGS, POLICY(treated[TREAT_WARN]) },
	{ SCOPE_PORT, "fail", KEY_FINDINGS, POLICY(treated[TREAT_FAIL]) },

	{ ADVERTISE("system-name", TLV_SYSTEM_NAME) },
	{ ADVERTISE("system-description", TLV_SYSTEM_DESCRIPTION) },
	{ ADVERTISE("capabilities", TLV_CAPABILITIES) },
	{ ADVERTISE("port-description", TLV_PORT_DESCRIPTION) },
	{ ADVERTISE("management-address", TLV_MANAGEMENT) },
	{ ADVERTISE("frame-size", TLV_FRAME_SIZE) },
	{ ADVERTISE("aggregation", TLV_AGGREGATION) },
	{ ADVERTISE("pfc", TLV_PFC) },
	{ ADVERTISE("ets", TLV_ETS_CONFIG) },
	{ ADVERTISE("app", TLV_APP) },

	{ SCOPE_PFC, WILLING(FEATURE_PFC) },
	{ SCOPE_PFC, "priorities", KEY_PRIORITIES, POLICY(local.pfc),
	  MARKS(policy.local.has[FEATURE_PFC]) },
	{ SCOPE_PFC, "require", KEY_PRIORITIES, POLICY(pfc_require) },
	{ SCOPE_PFC, "allow", KEY_PRIORITIES, POLICY(pfc_allow) },
	{ SCOPE_PFC, "global-pause", KEY_CHOICE, POLICY(global_pause), .choices = pauses },
	{ SCOPE_PFC, .settings = SECTION_PFC },
	{ SCOPE_PFC, "storm-time", KEY_NUMBER, POLICY(storm_time), .min = 1, .max = 100 },
	{ SCOPE_PFC, "storm-rate", KEY_NUMBER, POLICY(storm_rate), .min = 1, .max = 100000000 },

	{ SCOPE_ETS, WILLING(FEATURE_ETS) },
	{ SCOPE_ETS, "recommend", KEY_BOOL, POLICY(ets_recommend) },
	{ SCOPE_ETS, "follow-configuration", KEY_BOOL, POLICY(ets_follow_config) },

	{ SCOPE_APP, WILLING(FEATURE_APP) },
	{ SCOPE_APP, "exclusive", KEY_BOOL, POLICY(app_exclusive) },

	{ SCOPE_ROCE, "priority", KEY_NUMBER, POLICY(roce.priority), .max = PRIORITY_COUNT - 1 },
	{ SCOPE_ROCE, "dscp", KEY_NUMBER, POLICY(roce.dscp), .max = DSCP_COUNT - 1, .word = "auto",
	  .word_value = DSCP_AUTO, .selector = SELECTOR_DSCP },
	{ SCOPE_ROCE, "trust", KEY_CHOICE, POLICY(roce.trust), .choices = trusts },
	{ SCOPE_ROCE, "ecn", KEY_BOOL, POLICY(roce.ecn) },
	{ SCOPE_ROCE, "lossless", KEY_BOOL, POLICY(roce.lossless),
	  MARKS(policy.roce.lossless_given) },
	{ SCOPE_ROCE, "force-tos", KEY_BOOL, POLICY(roce.force_tos) },
	{ SCOPE_ROCE, "cnp-dscp", KEY_NUMBER, POLICY(roce.cnp_dscp), .max = DSCP_COUNT - 1,
	  .selector = SELECTOR_DSCP },
	{ SCOPE_ROCE, "cnp-priority", KEY_NUMBER, POLICY(roce.cnp_priority),
	  .max = PRIORITY_COUNT - 1 },
	{ SCOPE_ROCE, .settings = SECTION_ROCE },

	{ SCOPE_MARKS, .settings = SECTION_MARKS },

	{ SCOPE_EXPECT, "ports", KEY_NUMBER, POLICY(expect.ports), .min = 1, .max = 4096 },
	{ SCOPE_EXPECT, "speed", KEY_RATE, POLICY(expect.speed) },
	{ SCOPE_EXPECT, "peer", KEY_STRING, POLICY(expect.peer) },
	{ SCOPE_EXPECT, "peer-port", KEY_STRING, POLICY(expect.peer_port) },
	{ SCOPE_EXPECT, "firmware", KEY_STRING, POLICY(expect.firmware) },
	{ SCOPE_EXPECT, "driver-version", KEY_STRING, POLICY(expect.driver_version) },
	{ SCOPE_EXPECT, "reach", KEY_HOSTS, POLICY(expect.reach) },

	{ LIMIT("link-errors", link_errors) },
	{ LIMIT("flaps", flaps) },
	{ LIMIT("discards", discards) },
	{ LIMIT("retransmissions", retransmissions) },

	{ SCOPE_BUFFER, "priorities", KEY_PRIORITIES, IN(buffer_values, priorities) },
	{ SCOPE_BUFFER, "size", KEY_SIZE, IN(buffer_values, size) },

	{ SCOPE_CLASS, "max-rate", KEY_RATE, IN(class_values, max_rate),
	  .marks = offsetof(struct class_values, has_max_rate) },
	{ SCOPE_CLASS, "priorities", KEY_PRIORITIES, IN(class_values, priorities) },
	{ SCOPE_CLASS, "bandwidth", KEY_NUMBER, IN(class_values, bandwidth), .max = 100,
	  .marks = offsetof(struct class_values, has_bandwidth) },
	{ SCOPE_CLASS, "strict", KEY_BOOL, IN(class_values, strict) },
	{ SCOPE_CLASS, "vendor", KEY_BOOL, IN(class_values, vendor) },

	{ PROTOCOLS("ethertype", SELECTOR_ETHERTYPE, ETHER_TYPE_MIN, UINT16_MAX) },
	{ PROTOCOLS("tcp", SELECTOR_TCP, 0, UINT16_MAX) },
	{ PROTOCOLS("udp", SELECTOR_UDP, 0, UINT16_MAX) },
	{ PROTOCOLS("port", SELECTOR_PORT, 0, UINT16_MAX) },
	{ PROTOCOLS("dscp", SELECTOR_DSCP, 0, DSCP_COUNT - 1) },
	{ SCOPE_PRIORITY, "default", KEY_BOOL, IN(priority_values, is_default) },
};

_Static_assert(COUNT_OF(keys) + ITEM_COUNT <= KEYS_MAX, "struct section needs room for every key");

const struct scope_info *scope_info(enum scope scope)
{
	return &scopes[scope];
}

static struct key key_of_item(enum scope scope, enum nic_item item)
{
	const struct item *descriptor = item_at(item);
	struct key key = { scope,
			   descriptor->name,
			   descriptor->type == TYPE_PRIORITIES ? KEY_PRIORITIES : KEY_NUMBER,
			   POLICY(setting[0]),
			   .min = descriptor->range.min,
			   .max = descriptor->range.max,
			   .or_off = descriptor->range.or_off };

	if (descriptor->origin == FROM_KEY && descriptor->constant) {
		key.word = "auto";
		key.word_value = descriptor->constant;
	} else if (descriptor->range.or_unset) {
		key.word = "none";
		key.word_value = CLEARED;
	}
	key.offset += item * key.size;
	return key;
}

const struct key *key_next(struct key_walk *walk)
{
	for (; walk->row < COUNT_OF(keys); walk->row++, walk->item = 0) {
		const struct key *row = &keys[walk->row];

		if (!row->settings) {
			walk->index = walk->row++;
			return row;
		}
		while (walk->item < ITEM_COUNT) {
			enum nic_item item = walk->item++;

			if (item_section(item) != row->settings)
				continue;
			walk->index = COUNT_OF(keys) + item;
			walk->key = key_of_item(row->scope, item);
			return &walk->key;
		}
	}
	return NULL;
}
