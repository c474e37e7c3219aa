#include "kernel/statistics.h"

#include <linux/ethtool.h>
#include <stdlib.h>

#include "kernel/files.h"
#include "kernel/gids.h"
#include "util/alloc.h"

/* The list may grow between two calls, and older kernels then write past what was asked for. */
#define SPARE_ITEMS 1024
#define ITEMS_MAX 65536

static uint32_t count_items(struct device *device)
{
	struct ethtool_drvinfo driver = { .cmd = ETHTOOL_GDRVINFO };

	return device_ethtool(device, &driver) || driver.n_stats > ITEMS_MAX ? 0 : driver.n_stats;
}

static void read_ethtool(struct device *device, uint32_t count, struct counter_sample *sample)
{
	size_t room = 2 * (size_t)count + SPARE_ITEMS;
	struct ethtool_gstrings *names = allocate(sizeof(*names) + room * ETH_GSTRING_LEN);
	struct ethtool_stats *values = allocate(sizeof(*values) + room * sizeof(values->data[0]));
	char name[ETH_GSTRING_LEN + 1];
	const struct driver *driver;

	names->cmd = ETHTOOL_GSTRINGS;
	names->string_set = ETH_SS_STATS;
	values->cmd = ETHTOOL_GSTATS;
	names->len = values->n_stats = count;
	if (device_ethtool(device, names) || device_ethtool(device, values) ||
	    names->len != count || values->n_stats != count)
		count = 0;
	for (size_t i = 0; i < count; i++) {
		set_string(name, sizeof(name), (const char *)names->data + i * ETH_GSTRING_LEN);
		for (size_t d = 0; (driver = driver_counted_as(device->driver, d)); d++)
			counter_sample_add(sample, driver->counters, name, values->data[i]);
	}
	free(names);
	free(values);
}

/* irdma may have its counters on the device, and not on its port. */
static void read_rdma(const struct rdma_port *rdma, const struct counter_alias *aliases,
		      struct counter_sample *sample)
{
	struct text folder =
		text_of(RDMA_CLASS "/%s/ports/%u/hw_counters", rdma->device, rdma->port);
	uint64_t value;

	if (!file_exists(folder.s))
		folder = text_of(RDMA_CLASS "/%s/hw_counters", rdma->device);
	for (const struct counter_alias *alias = aliases; alias && alias->pattern; alias++) {
		if (file_number(text_of("%s/%s", folder.s, alias->pattern).s, &value))
			counter_sample_add(sample, aliases, alias->pattern, value);
	}
}

void statistics_read(struct device *device, const struct rdma_port *rdma,
		     struct counter_sample *sample)
{
	uint32_t count = count_items(device);
	const struct driver *driver;

	if (count > 0)
		read_ethtool(device, count, sample);
	for (size_t d = 0; rdma->device[0] && (driver = driver_counted_as(device->driver, d)); d++)
		read_rdma(rdma, driver->rdma_counters, sample);
}
