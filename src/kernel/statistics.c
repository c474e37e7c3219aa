#include "kernel/statistics.h"

#include <linux/ethtool.h>
#include <stdlib.h>

#include "kernel/files.h"
#include "kernel/gids.h"
#include "util/alloc.h"

/* The list may grow between two calls, and older kernels then write past what was asked for. */
#define SPARE_ITEMS 1024
#define ITEMS_MAX 65536

struct statistic_place {
	uint32_t index;
	uint8_t counter, slot;
};

/* Soft-RoCE runs on any NIC. */
static const struct counter_alias rxe_counters[] = {
	{ "rcvd_seq_err", COUNTER_RETRANSMISSIONS },
	{ "out_of_seq_request", COUNTER_OUT_OF_SEQUENCE },
	{ 0 },
};

void statistics_layout_clear(struct statistics_layout *layout)
{
	free(layout->places);
	layout->places = NULL;
	layout->place_count = layout->count = layout->pfc = 0;
}

static size_t room_for(uint32_t count)
{
	return 2 * (size_t)count + SPARE_ITEMS;
}

static uint32_t count_items(struct device *device)
{
	struct ethtool_drvinfo driver = { .cmd = ETHTOOL_GDRVINFO };

	return device_ethtool(device, &driver) || driver.n_stats > ITEMS_MAX ? 0 : driver.n_stats;
}

static void place_name(const struct device *device, const char *name, uint32_t index,
		       struct statistics_layout *layout)
{
	const struct counter_alias *alias = NULL;
	const struct driver *driver;
	unsigned slot = 0;

	for (size_t d = 0; !alias && (driver = driver_counted_as(device->driver, d)); d++)
		alias = counter_alias_for(driver->counters, name, &slot);
	if (!alias)
		return;
	layout->places = resize(layout->places, layout->place_count + 1, sizeof(*layout->places));
	layout->places[layout->place_count++] =
		(struct statistic_place){ index, (uint8_t)alias->counter, (uint8_t)slot };
}

static void fetch_names(struct device *device, uint32_t count, struct statistics_layout *layout)
{
	struct ethtool_gstrings *names =
		allocate(sizeof(*names) + room_for(count) * ETH_GSTRING_LEN);
	char name[ETH_GSTRING_LEN + 1];

	*names = (struct ethtool_gstrings){ ETHTOOL_GSTRINGS, ETH_SS_STATS, count };
	statistics_layout_clear(layout);
	if (!device_ethtool(device, names) && names->len == count)
		layout->count = count;
	for (uint32_t i = 0; i < layout->count; i++) {
		set_string(name, sizeof(name),
			   (const char *)names->data + (size_t)i * ETH_GSTRING_LEN);
		place_name(device, name, i, layout);
	}
	free(names);
}

static void fetch_values(struct device *device, const struct statistics_layout *layout,
			 struct counter_sample *sample)
{
	struct ethtool_stats *values = resize(
		NULL, 1, sizeof(*values) + room_for(layout->count) * sizeof(values->data[0]));
	bool fits;

	*values = (struct ethtool_stats){ ETHTOOL_GSTATS, layout->count };
	fits = !device_ethtool(device, values) && values->n_stats == layout->count;
	for (size_t i = 0; fits && i < layout->place_count; i++) {
		const struct statistic_place *place = &layout->places[i];

		/* A driver may count one thing in parts, such as discards by reason. */
		counter_sample_set(sample, place->counter, place->slot,
				   sample->value[place->counter][place->slot] +
					   values->data[place->index]);
	}
	free(values);
}

static void read_link_errors(const struct device *device, const struct ethtool_requests *requests,
			     struct counter_sample *sample)
{
	uint64_t value;

	if (file_number(text_of("/sys/class/net/%s/statistics/rx_crc_errors", device->name).s,
			&value))
		counter_sample_set(sample, COUNTER_CRC_ERRORS, WHOLE_PORT,
				   larger(value, sample->value[COUNTER_CRC_ERRORS][WHOLE_PORT]));
	if (ethtool_read_fec(requests, device->index, &value))
		counter_sample_set(sample, COUNTER_FEC_UNCORRECTABLE, WHOLE_PORT, value);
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

void statistics_read(struct device *device, const struct ethtool_requests *requests,
		     const struct nic_state *nic, struct statistics_layout *layout,
		     struct counter_sample *sample)
{
	uint32_t count = count_items(device);
	const struct driver *driver;

	if (count != layout->count || nic->values.pfc != layout->pfc)
		fetch_names(device, count, layout);
	layout->pfc = nic->values.pfc;
	if (layout->place_count > 0)
		fetch_values(device, layout, sample);
	read_link_errors(device, requests, sample);
	if (!nic->rdma.device[0])
		return;
	for (size_t d = 0; (driver = driver_counted_as(device->driver, d)); d++)
		read_rdma(&nic->rdma, driver->rdma_counters, sample);
	read_rdma(&nic->rdma, rxe_counters, sample);
}
