/* What the operator wants of one port, after every matching section has been merged. */
#ifndef CORE_PROTOCOL_POLICY_H
#define CORE_PROTOCOL_POLICY_H

#include "core/model/nic_state.h"
#include "core/model/troubles.h"
#include "core/protocol/finding_id.h"
#include "util/pool.h"
#include "util/time.h"
#include "wire/lldpdu.h"

enum dialect { DIALECT_AUTO, DIALECT_IEEE, DIALECT_CEE };
enum disruptive { DISRUPTIVE_IDLE, DISRUPTIVE_HOLD, DISRUPTIVE_ALLOW };

enum profile { PROFILE_NONE, PROFILE_ROCE, PROFILE_TRAINING, PROFILE_MIXED, PROFILE_LOSSY };
enum port_id { PORT_ID_BY_MAC, PORT_ID_BY_NAME };
enum trust { TRUST_DSCP, TRUST_PCP };
/* From PAUSE_OFF on, the distance from it is the directions: PAUSE_RX and PAUSE_TX. */
enum global_pause { PAUSE_AUTO, PAUSE_KEEP, PAUSE_OFF, PAUSE_ONLY_RX, PAUSE_ONLY_TX, PAUSE_ON };
enum buffer_mode { BUFFERS_KEEP, BUFFERS_AUTO, BUFFERS_BY_HAND };

#define GRACE_FOREVER UINT32_MAX
#define DSCP_AUTO DSCP_COUNT
#define ROCE_USUAL_CNP_DSCP 48

struct roce_policy {
	bool given; /* there is a `roce` section */
	bool ecn;
	bool lossless, lossless_given;
	bool force_tos; /* set the class that overrides applications, even where nothing has */
	uint8_t trust;
	uint32_t priority, dscp, cnp_priority, cnp_dscp;
};

#define ROLE_SIZE 32
#define GLOBS_SIZE 64
#define CHASSIS_ID_SIZE 64
/* As a setting of the policy: the driver's file is to hold no value. */
#define CLEARED MIXED

/* What the operator says that the port must have. A 0 or an empty string asks for nothing. */
struct expectation {
	bool given; /* there is an `expect` section */
	uint32_t ports, speed;
	char peer[GLOBS_SIZE], peer_port[GLOBS_SIZE];
	char firmware[GLOBS_SIZE], driver_version[GLOBS_SIZE];
	struct far_addresses reach;
};

/* The `limits` section. */
struct limits {
	uint32_t link_errors, flaps, discards; /* this many in a row raise a fault that stays */
	uint32_t retransmissions;	       /* more than this many a second are reported */
};

/* The lists `ignore`, `warn` and `fail`. A finding is in at most one of them. */
enum treatment { TREAT_IGNORE, TREAT_WARN, TREAT_FAIL, TREATMENT_COUNT };

struct port_policy {
	bool enabled;
	bool observe;	     /* listen and report; send nothing, write nothing */
	bool observe_forced; /* by the command line */
	bool dcbx;	     /* without it the port speaks plain LLDP, and nothing is written */
	bool transmit;
	bool take_over; /* take DCBX from firmware where dcbnl can */
	bool functions; /* the MTU and RoCE's marks go to the port's SR-IOV functions too */
	uint8_t dialect, disruptive, port_id;
	char chassis_id[CHASSIS_ID_SIZE]; /* empty for the address of the host's first port */
	uint32_t tx_interval, tx_hold, peer_grace;
	bool advertise[TLV_KIND_COUNT];
	struct finding_set treated[TREATMENT_COUNT];
	char role[ROLE_SIZE];
	struct expectation expect;
	struct limits limits;

	bool willing[FEATURE_COUNT];
	uint8_t pfc_require, pfc_allow; /* the guards */
	bool app_exclusive;		/* the NIC is to have no entries but those in force */
	bool ets_recommend;
	bool ets_follow_config; /* adopt a Configuration that comes without a Recommendation */

	uint8_t profile, global_pause, buffer_mode;
	bool buffer_mode_given;
	bool has_rates;
	struct roce_policy roce;
	uint32_t setting[ITEM_COUNT]; /* of the items that have a key; otherwise UNSET */
	/* Beyond this percentage of the time, or these pauses a second, it is a storm. */
	uint32_t storm_time, storm_rate;
	struct rates rates;
	struct buffers buffers;

	struct dcb_values local; /* stays last: all before it is compared as memory */
};

static inline bool policy_treats(const struct port_policy *policy, enum finding_id id,
				 enum treatment treatment)
{
	return finding_set_has(&policy->treated[treatment], id);
}

static inline bool policy_read_only(const struct port_policy *policy)
{
	return policy->observe || !policy->dcbx;
}

static inline bool policy_transmits(const struct port_policy *policy)
{
	return policy->transmit && !policy->observe;
}

static inline bool policy_manages_roce(const struct port_policy *policy)
{
	return policy->dcbx && (policy->profile != PROFILE_NONE || policy->roce.given);
}

static inline bool policy_wants_lossless(const struct port_policy *policy)
{
	return policy_manages_roce(policy) && policy->roce.lossless;
}

/* RoCE is meant to run without PFC. */
static inline bool policy_is_lossy(const struct port_policy *policy)
{
	return policy_manages_roce(policy) && !policy->roce.lossless;
}

/* Pauses that last count as back-pressure from a fifth of a storm on. */
static inline struct pause_limit policy_pressure_limit(const struct port_policy *policy,
						       uint32_t speed)
{
	return (struct pause_limit){ policy->storm_time / 5.0, policy->storm_rate / 5.0, speed };
}

static inline msec_t policy_peer_grace(const struct port_policy *policy)
{
	return policy->peer_grace == GRACE_FOREVER ? NEVER : SECONDS(policy->peer_grace);
}

static inline bool policy_trusts_pcp(const struct port_policy *policy)
{
	return policy_manages_roce(policy) && policy->roce.trust == TRUST_PCP;
}

/* NULL for DIALECT_AUTO, which as a peer's dialect means none. */
const char *dialect_name(enum dialect dialect);

/* A port's name as a section's title. What would mean something there becomes '?', to match it. */
struct text policy_title(const char *name);

/* Enabled and willing, 30 s x 4, no guards and no local values. */
struct port_policy policy_default(void);
void policy_copy(struct port_policy *to, const struct port_policy *from);
bool policy_equal(const struct port_policy *a, const struct port_policy *b);
void policy_clear(struct port_policy *policy);
/* As pool_hold(). */
const struct port_policy *policy_hold(struct pool *pool, const struct port_policy *policy);

#endif
