/*
 * Any driver without a file of its own. It is offered every value as it is and judged by its
 * readback, and every write is taken to interrupt traffic and to close the port. That one write
 * did neither says nothing of the next, which may change something else.
 */
#include "core/drivers/driver.h"

const struct driver driver_generic = {
	.name = "",
	.quirks = QUIRK_UNKNOWN_DRIVER | QUIRK_ANY_TSA | QUIRK_CAN_TAKE_OVER,
	.may_bounce = CHANGES_ANYTHING,
	.closes_port = CHANGES_ANYTHING,
	.selectors = ALL_SELECTORS,
};
