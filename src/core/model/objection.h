/* Why a value of PFC, ETS or the application table is not taken. */
#ifndef CORE_MODEL_OBJECTION_H
#define CORE_MODEL_OBJECTION_H

#include "core/model/dcb_values.h"
#include "util/text.h"

enum objection_kind {
	OBJECTION_NONE,
	/* The value is invalid. */
	OBJECTION_RESERVED_CLASS,
	OBJECTION_RESERVED_TSA,
	OBJECTION_TOTAL,
	OBJECTION_NO_FREE_CLASS,
	OBJECTION_PEER_ERROR,
	OBJECTION_REPEATED,
	/* The NIC cannot run it. */
	OBJECTION_UNSUPPORTED,
	OBJECTION_TSA,
	OBJECTION_CLASS_LIMIT,
	OBJECTION_PFC_LIMIT,
	/* The policy forbids it. */
	OBJECTION_REQUIRE,
	OBJECTION_ALLOW,
	/* It would break RoCE. */
	OBJECTION_ROCE_LOSSY,
	OBJECTION_ROCE_STARVED,
	OBJECTION_ROCE_CROWDED,
	OBJECTION_ROCE_AMONG_UNMARKED,
	OBJECTION_ROCE_OUT_OF_REACH,
	OBJECTION_SAME_MOVE, /* it belongs with another feature that is refused */
};

struct objection {
	uint8_t kind;
	uint16_t found, limit;
};

static inline struct objection objection(enum objection_kind kind, unsigned found, unsigned limit)
{
	return (struct objection){ (uint8_t)kind, (uint16_t)found, (uint16_t)limit };
}

static inline bool objects(struct objection objection)
{
	return objection.kind != OBJECTION_NONE;
}

/* A clause that can follow "because". */
struct text describe_objection(struct objection objection);

/* Checks a table as it was received, and turns class 15 into a real one. */
struct objection ets_validate(struct ets_tables *ets);
/* Whether a policy, and so most other tools, can express this table. */
bool ets_is_plain(struct ets_tables ets);

#endif
