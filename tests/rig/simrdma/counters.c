// SPDX-License-Identifier: MIT OR GPL-2.0
/* The counters that the RDMA core shows under hw_counters/. */
#include "simrdma.h"

static int count_counters(const struct model *model)
{
	int n = 0;

	while (model->counters && model->counters[n].name)
		n++;
	return n;
}

/* The lifespan is 0, so that the core does not cache a count that a test has just replaced. */
static struct rdma_hw_stats *alloc_device_stats(struct ib_device *ib)
{
	const struct model *model = sim_of(ib)->model;

	return rdma_alloc_hw_stats_struct(model->counters, count_counters(model), 0);
}

static struct rdma_hw_stats *alloc_port_stats(struct ib_device *ib, u32 port)
{
	return alloc_device_stats(ib);
}

static int get_stats(struct ib_device *ib, struct rdma_hw_stats *stats, u32 port, int index)
{
	memcpy(stats->value, sim_of(ib)->counts, stats->num_counters * sizeof(u64));
	return stats->num_counters;
}

void add_counters(struct simrdma *sim)
{
	if (!sim->model->counters)
		return;
	sim->ib.ops.get_hw_stats = get_stats;
	if (sim->model->device_counters)
		sim->ib.ops.alloc_hw_device_stats = alloc_device_stats;
	else
		sim->ib.ops.alloc_hw_port_stats = alloc_port_stats;
}

int set_counter(struct simrdma *sim, const char *name, u64 count)
{
	int i;

	for (i = 0; i < count_counters(sim->model); i++) {
		if (!strcmp(name, sim->model->counters[i].name)) {
			sim->counts[i] = count;
			return 0;
		}
	}
	return -EINVAL;
}
