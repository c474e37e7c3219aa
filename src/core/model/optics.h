/* What an optical module measures of itself, beside the limits that it has from its maker. */
#ifndef CORE_MODEL_OPTICS_H
#define CORE_MODEL_OPTICS_H

#include "util/text.h"

enum optics_state { OPTICS_UNREAD, OPTICS_NONE /* as with copper */, OPTICS_READ };
enum gauge_kind { GAUGE_TEMPERATURE, GAUGE_SENT_LIGHT, GAUGE_RECEIVED_LIGHT, GAUGE_COUNT };
/* In the order in which a module has them. */
enum threshold { HIGH_ALARM, LOW_ALARM, HIGH_WARNING, LOW_WARNING, THRESHOLD_COUNT };

/* In the module's units: 1/256 of a degree Celsius, or a tenth of a microwatt. */
struct gauge {
	int32_t lowest, highest; /* among the lanes in use */
	int32_t limit[THRESHOLD_COUNT];
};

struct optics {
	uint32_t state; /* enum optics_state */
	struct gauge gauge[GAUGE_COUNT];
};

/* "temperature", "sent_light" or "received_light". */
const char *gauge_name(enum gauge_kind kind);
/* In degrees Celsius, or in dBm. */
double gauge_value(enum gauge_kind kind, int32_t units);
struct text describe_gauge_value(enum gauge_kind kind, int32_t units);
/* The gravest limit that is passed. THRESHOLD_COUNT if none is, or if the limits make no sense. */
enum threshold gauge_passes(const struct gauge *gauge);

#endif
