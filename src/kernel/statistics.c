#include "kernel/statistics.h"

#include <linux/ethtool.h>
#include <stdlib.h>

#include "kernel/files.h"
#include "kernel/gids.h"
#include "util/alloc.h"
#include <fcntl.h>
#include <unistd.h>

/* The list may grow between two calls, and older kernels then write past what was asked for. */
#define SPARE_ITEMS 1024
#define ITEMS_MAX 65536

struct statistic_place {
	uint32_t index;
	uint8_t counter, slot;
	bool by_queue;
};

/* Soft-RoCE runs on any NIC. */
static const struct counter_alias rxe_counters[] = {
	{ "rcvd_seq_err", COUNTER_RETRANSMISSIONS },
	{ "out_of_seq_request", COUNTER_OUT_OF_SEQUENCE },
	{ "rcvd_pkts", COUNTER_RDMA_PACKETS_RECEIVED },
	{ "sent_pkts", COUNTER_RDMA_PACKETS_SENT },
	{ 0 },
};

_Static_assert(COUNTER_COUNT <= 32, "a set of counters has a bit for each");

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
		(struct statistic_place){ index, (uint8_t)alias->counter, (uint8_t)slot,
					  strchr(alias->pattern, '@') };
}

/* Both give NULL unless the driver still has that many. */
static struct ethtool_gstrings *ask_names(struct device *device, uint32_t count)
{
	struct ethtool_gstrings *names =
		allocate(sizeof(*names) + room_for(count) * ETH_GSTRING_LEN);

	*names = (struct ethtool_gstrings){ ETHTOOL_GSTRINGS, ETH_SS_STATS, count };
	if (!device_ethtool(device, names) && names->len == count)
		return names;
	free(names);
	return NULL;
}

static struct ethtool_stats *ask_values(struct device *device, uint32_t count)
{
	struct ethtool_stats *values =
		resize(NULL, 1, sizeof(*values) + room_for(count) * sizeof(values->data[0]));

	*values = (struct ethtool_stats){ ETHTOOL_GSTATS, count };
	if (!device_ethtool(device, values) && values->n_stats == count)
		return values;
	free(values);
	return NULL;
}

static struct text name_at(const struct ethtool_gstrings *names, uint32_t index)
{
	return text_of("%.*s", ETH_GSTRING_LEN,
		       (const char *)names->data + (size_t)index * ETH_GSTRING_LEN);
}

void statistics_list(struct device *device,
		     void (*take)(void *context, const char *name, uint64_t value), void *context)
{
	uint32_t count = count_items(device);
	struct ethtool_gstrings *names = ask_names(device, count);
	struct ethtool_stats *values = ask_values(device, count);

	for (uint32_t i = 0; names && values && i < count; i++)
		take(context, name_at(names, i).s, values->data[i]);
	free(names);
	free(values);
}

static void fetch_names(struct device *device, uint32_t count, struct statistics_layout *layout)
{
	struct ethtool_gstrings *names = ask_names(device, count);

	statistics_layout_clear(layout);
	layout->count = names ? count : 0;
	for (uint32_t i = 0; names && i < count; i++)
		place_name(device, name_at(names, i).s, i, layout);
	free(names);
}

static void fetch_values(struct device *device, const struct statistics_layout *layout,
			 struct counter_sample *sample)
{
	struct ethtool_stats *values = ask_values(device, layout->count);
	struct counter_sample queues = { 0 };

	for (size_t i = 0; values && i < layout->place_count; i++) {
		const struct statistic_place *place = &layout->places[i];

		counter_sample_add(place->by_queue ? &queues : sample, place->counter, place->slot,
				   values->data[place->index]);
	}
	counter_sample_place_queues(sample, &queues);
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

/* Returns whether the list has the driver's names, so that no other need be tried. */
static bool read_rdma_list(int folder, const struct counter_alias *aliases,
			   struct counter_sample *sample)
{
	uint32_t replaced = 0;
	uint64_t value;

	for (const struct counter_alias *alias = aliases; alias && alias->pattern; alias++) {
		if (!file_number_at(folder, alias->pattern, &value))
			continue;
		(replaced & BIT(alias->counter) ? counter_sample_add : counter_sample_set)(
			sample, alias->counter, WHOLE_PORT, value);
		replaced |= BIT(alias->counter);
	}
	return replaced & BIT(COUNTER_CNP_RECEIVED);
}

/* irdma may have its counters on the device, and not on its port. */
static int open_rdma_counters(const struct rdma_port *rdma)
{
	const int flags = O_PATH | O_DIRECTORY | O_CLOEXEC;
	int folder = open(
		text_of(RDMA_CLASS "/%s/ports/%u/hw_counters", rdma->device, rdma->port).s, flags);

	return folder >= 0 ? folder
			   : open(text_of(RDMA_CLASS "/%s/hw_counters", rdma->device).s, flags);
}

static void read_rdma(const struct device *device, const struct nic_state *nic,
		      struct counter_sample *sample)
{
	int folder = open_rdma_counters(&nic->rdma);
	const struct driver *driver;
	uint64_t packets;

	if (nic->soft_roce)
		read_rdma_list(folder, rxe_counters, sample);
	for (size_t d = 0; !nic->soft_roce && (driver = driver_counted_as(device->driver, d));
	     d++) {
		if (read_rdma_list(folder, driver->rdma_counters, sample))
			break;
	}
	if (folder >= 0)
		close(folder);
	if (!nic->soft_roce && sample->has[COUNTER_PACKETS_SENT] &&
	    file_number(text_of("/sys/class/net/%s/statistics/tx_packets", device->name).s,
			&packets))
		counter_sample_set(sample, COUNTER_OTHER_PACKETS_SENT, WHOLE_PORT, packets);
}

void statistics_read(struct device *device, const struct ethtool_requests *requests,
		     const struct nic_state *nic, struct statistics_layout *layout,
		     struct counter_sample *sample)
{
	uint32_t count = count_items(device);

	if (count != layout->count || nic->values.pfc != layout->pfc)
		fetch_names(device, count, layout);
	layout->pfc = nic->values.pfc;
	if (layout->place_count > 0)
		fetch_values(device, layout, sample);
	read_link_errors(device, requests, sample);
	if (nic->rdma.device[0])
		read_rdma(device, nic, sample);
}
