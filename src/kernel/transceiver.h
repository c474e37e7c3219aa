/* The gauges of the module in a port's cage. A page can take the module a tenth of a second. */
#ifndef KERNEL_TRANSCEIVER_H
#define KERNEL_TRANSCEIVER_H

#include "core/model/optics.h"
#include "kernel/ethtool.h"

/* `hurried` is asked before each page. If it says so, the result is OPTICS_UNREAD. */
struct optics transceiver_read(const struct ethtool_requests *requests, uint32_t index,
			       bool (*hurried)(const void *context), const void *context);

#endif
