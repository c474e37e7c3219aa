#include "core/drivers/driver.h"

static const struct driver *const drivers[] = {
	&driver_mlx5,  &driver_mlx4, &driver_bnxt, &driver_ice,	  &driver_i40e,
	&driver_ixgbe, &driver_qede, &driver_hns3, &driver_ionic,
};

const struct driver *driver_for(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(drivers); i++) {
		if (strcmp(drivers[i]->name, name) == 0)
			return drivers[i];
	}
	return &driver_generic;
}

const struct driver *driver_at(size_t index)
{
	return index < COUNT_OF(drivers) ? drivers[index] : NULL;
}

const struct driver *driver_counted_as(const struct driver *driver, size_t index)
{
	if (has_quirk(driver, QUIRK_UNKNOWN_DRIVER))
		return driver_at(index);
	if (index == 0)
		return driver;
	return index == 1 ? driver->vendor_counts_as : NULL;
}

/* Where the driver does not number its ports, they are the functions of one PCI device. */
static struct text port_number(struct driver_names names)
{
	const char *dot = strrchr(names.bus, '.');

	if (names.number)
		return text_of("%u", names.number);
	return text_of("%c", dot && dot[1] >= '0' && dot[1] <= '7' ? dot[1] + 1 : '1');
}

struct text driver_expand(const char *pattern, struct driver_names names)
{
	const struct text number = port_number(names);
	const struct text rdma_port = text_of("%u", names.rdma ? names.rdma->port : 0);
	const char *const fields[][2] = {
		{ "{port}", names.port },
		{ "{bus}", names.bus },
		{ "{n}", number.s },
		{ "{rdma}", names.rdma ? names.rdma->device : "" },
		{ "{rdma_port}", rdma_port.s },
	};
	struct text text = { 0 };

	for (const char *at = pattern; *at;) {
		size_t plain = 1 + strcspn(at + 1, "{");
		size_t i = 0;

		while (i < COUNT_OF(fields) && strncmp(at, fields[i][0], strlen(fields[i][0])) != 0)
			i++;
		if (i == COUNT_OF(fields)) {
			text_add(&text, "%.*s", (int)plain, at);
			at += plain;
		} else {
			text_add(&text, "%s", fields[i][1]);
			at += strlen(fields[i][0]);
		}
	}
	return text;
}

struct text describe_command(const char *pattern, const struct link_info *link)
{
	const struct text port = text_quoted(text_escaped(link->name).s);
	const struct text bus = text_escaped(link->bus[0] ? link->bus : "PCI_ADDRESS");

	return driver_expand(pattern,
			     (struct driver_names){ port.s, bus.s, .number = link->number });
}

/* mlx5 never sets the firmware's bit, so it is the absence of the host's that tells. */
bool nic_firmware_owned(const struct nic_state *nic, const struct driver *driver)
{
	if (has_quirk(driver, QUIRK_ALWAYS_FIRMWARE))
		return true;
	return nic->has_mode && (!(nic->mode & MODE_HOST) || nic->mode & MODE_FIRMWARE);
}

uint8_t driver_default_priority(const struct driver *driver, const struct nic_state *nic,
				uint8_t dscp)
{
	return driver->default_priority ? driver->default_priority(dscp, nic_class_limit(nic))
					: dscp / 8;
}

uint8_t nic_priority_of_dscp(const struct nic_state *nic, const struct driver *driver, uint8_t dscp)
{
	const struct app_entry *entry = app_set_find(&nic->values.app, SELECTOR_DSCP, dscp);

	return entry ? entry->priority % PRIORITY_COUNT
		     : driver_default_priority(driver, nic, dscp);
}

bool driver_runs_table(const struct driver *driver, const struct nic_state *nic, uint8_t pfc)
{
	return !driver->runs_table || driver->runs_table(&nic->values.ets, pfc, nic);
}
