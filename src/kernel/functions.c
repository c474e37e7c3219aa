#include "kernel/functions.h"

#include <errno.h>
#include <linux/if.h>

#include "kernel/files.h"
#include "kernel/knobs.h"
#include "kernel/links.h"
#include "kernel/rdma_cm.h"
#include "util/hash.h"

struct function {
	struct device device; /* its index is 0 if it has no interface here */
	struct nic_state state;
	bool running;
};

static uint32_t number_in(const struct text *folder, const char *file)
{
	uint64_t value = 0;

	file_number(text_of("%s/%s", folder->s, file).s, &value);
	return (uint32_t)value;
}

static void read_interface(const struct text *folder, struct function *function)
{
	struct text name = folder_entry(text_of("%s/net", folder->s).s);
	struct text interface = text_of("%s/net/%s", folder->s, name.s);
	uint32_t mtu = name.len ? number_in(&interface, "mtu") : 0;

	if (!mtu)
		return;
	set_string(function->device.name, sizeof(function->device.name), name.s);
	function->device.index = number_in(&interface, "ifindex");
	function->running = number_in(&interface, "flags") & IFF_UP;
	setting_store_number(&function->state.settings, ITEM_MTU, mtu);
}

static void read_marks(const struct text *folder, struct function *function)
{
	struct rdma_port *rdma = &function->state.rdma;

	set_string(rdma->device, sizeof(rdma->device),
		   folder_entry(text_of("%s/infiniband", folder->s).s).s);
	if (!rdma->device[0])
		return;
	rdma->port = 1;
	function->state.iwarp = strstr(
		file_line(text_of("%s/infiniband/%s/node_type", folder->s, rdma->device).s).s,
		"RNIC");
	rdma_cm_read(&function->state);
	knobs_read(&function->device, ITEM_BIT(ITEM_FORCED_CLASS), &function->state);
}

/* False past the last one. A function that is a port in its own right shows no setting. */
static bool read_function(const struct device *port, unsigned number, struct function *function)
{
	struct text folder = text_of("/sys/class/net/%s/device/virtfn%u", port->name, number);

	if (number == UINT16_MAX || !file_exists(folder.s))
		return false;
	*function = (struct function){ .device = { .sock = port->sock, .driver = port->driver } };
	read_interface(&folder, function);
	if (u64map_find(port->ports, function->device.index))
		function->state.settings.has = 0;
	else
		read_marks(&folder, function);
	return true;
}

/* Whether one of the port's items covers this function. */
static bool covers(enum nic_item item, const struct function *function)
{
	if (item_at(item)->via != VIA_FUNCTIONS ||
	    !(function->state.settings.has & ITEM_BIT(item_at(item)->of_port)))
		return false;
	if (item_at(item)->of_port == ITEM_FORCED_CLASS)
		return (nic_number(&function->state, ITEM_FORCED_CLASS) == UNSET) ==
		       (item == ITEM_UNSET_FUNCTION_CLASS);
	return item_at(item)->of_port != ITEM_MTU ||
	       function->running == (item == ITEM_FUNCTION_MTU);
}

static void merge(const struct function *function, struct nic_state *port)
{
	const uint64_t seen[] = { port->function_set, function->device.index, function->running,
				  function->state.settings.has,
				  nic_number(&function->state, ITEM_FORCED_CLASS) == UNSET };

	port->function_count++;
	port->function_set =
		(uint32_t)fingerprint((struct bytes){ (const uint8_t *)seen, sizeof(seen) });
	for_each_item(item) {
		uint32_t own = function->state.settings.number[item_at(item)->of_port];
		bool differs =
			port->settings.has & ITEM_BIT(item) && port->settings.number[item] != own;

		if (covers(item, function))
			setting_store_number(&port->settings, item, differs ? MIXED : own);
	}
}

void functions_read(struct device *port, struct nic_state *state)
{
	struct function function;

	for (unsigned number = 0; read_function(port, number, &function); number++)
		merge(&function, state);
}

static unsigned write_one(struct device *port, const struct function *function,
			  const struct nic_write *write)
{
	if (write->item == ITEM_MTU)
		return link_write_mtu(port, function->device.index, write->number);
	return item_at(write->item)->via == VIA_RDMA_CM
		       ? rdma_cm_write(write, &function->state)
		       : knobs_write(&function->device, write, &function->state);
}

unsigned functions_write(struct device *port, const struct nic_write *write)
{
	const struct nic_write own = { (uint8_t)item_at(write->item)->of_port,
				       .number = write->number };
	struct function function;
	unsigned first_error = 0;

	for (unsigned number = 0; read_function(port, number, &function); number++) {
		unsigned error =
			covers(write->item, &function) &&
					function.state.settings.number[own.item] != own.number
				? write_one(port, &function, &own)
				: 0;

		/* A function may move into a pod at any moment. */
		if (!first_error && error != ENODEV)
			first_error = error;
	}
	return first_error;
}
