/*
 * A NIC's counters. A ConnectX has thousands of statistics, whose names cost more to fetch than
 * their values, so the places of those that we need are kept.
 */
#ifndef KERNEL_STATISTICS_H
#define KERNEL_STATISTICS_H

#include "core/model/counters.h"
#include "core/model/nic_state.h"
#include "kernel/ethtool.h"

/* Zeroed, it knows nothing. */
struct statistics_layout {
	uint32_t count; /* of all of the driver's statistics, when their names were fetched */
	uint8_t pfc; /* at that time; mlx5 lists other priorities for another, in the same places */
	size_t place_count;
	struct statistic_place *places;
};

/* Adds those that the driver has, and the RDMA port's if there is one. */
void statistics_read(struct device *device, const struct ethtool_requests *requests,
		     const struct nic_state *nic, struct statistics_layout *layout,
		     struct counter_sample *sample);
/* Hands over all that `ethtool -S` shows. */
void statistics_list(struct device *device,
		     void (*take)(void *context, const char *name, uint64_t value), void *context);
void statistics_layout_clear(struct statistics_layout *layout);

#endif
