/* The pre-standard DCBX of the CEE 1.01 specification: one TLV that holds sub-TLVs. */
#ifndef WIRE_CEE_H
#define WIRE_CEE_H

#include <stddef.h>

#include "wire/dcb.h"

/* The most application entries that fit in a TLV: alone, and beside the other sub-TLVs. */
#define CEE_APP_MAX 83
#define CEE_APP_SENT_MAX 77

enum { CEE_SELECTOR_ETHERTYPE, CEE_SELECTOR_PORT };

struct cee_control {
	bool present, repeated;
	uint8_t oper_version, max_version;
	uint32_t seq_no, ack_no;
};

struct cee_flags {
	bool present, repeated;
	bool enable, willing, error;
};

struct cee_groups {
	struct cee_flags flags;
	uint8_t pgid[PRIORITY_COUNT];
	uint8_t percent[CLASS_COUNT];
	uint8_t tcs_supported;
};

struct cee_pfc {
	struct cee_flags flags;
	uint8_t enable, tcs_supported;
};

struct cee_app {
	uint16_t protocol;
	uint8_t selector;
	uint8_t priorities; /* a bitmap, unlike IEEE's */
};

struct cee {
	struct cee_control control;
	struct cee_groups groups;
	struct cee_pfc pfc;
	struct cee_flags app_flags;
	size_t app_count;
	struct cee_app app[CEE_APP_MAX];
};

#endif
