#include "kernel/functions.h"

#include <errno.h>
#include <linux/if.h>

#include "kernel/files.h"
#include "kernel/knobs.h"
#include "kernel/links.h"
#include "kernel/rdma_cm.h"
#include "util/alloc.h"
#include "util/hash.h"

static const enum nic_item settings[FUNCTION_SETTINGS] = { ITEM_MTU, ITEM_ROCE_MODE, ITEM_TOS,
							   ITEM_FORCED_CLASS };

struct function {
	struct device device; /* its index is 0 if it has no interface here */
	struct nic_state state;
	uint32_t identity;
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

	*function = (struct function){ .device = { .sock = port->sock, .driver = port->driver },
				       .identity = file_identity(folder.s) };
	if (number == UINT16_MAX || !function->identity)
		return false;
	read_interface(&folder, function);
	if (u64map_find(port->ports, function->device.index))
		function->state.settings.has = 0;
	else
		read_marks(&folder, function);
	return true;
}

/* One that is a port stays stale, since no event tells when it ceases to be one. */
static struct known_function summary_of(const struct device *port, const struct function *function)
{
	struct known_function known = { function->identity, function->device.index,
					.running = function->running,
					.stale = u64map_find(port->ports, function->device.index) };

	for (unsigned i = 0; i < FUNCTION_SETTINGS; i++) {
		known.number[i] = nic_number(&function->state, settings[i]);
		if (function->state.settings.has & ITEM_BIT(settings[i]))
			known.has |= (uint8_t)BIT(i);
	}
	return known;
}

static void refresh(const struct device *port, bool all, struct functions *known)
{
	struct function function;
	unsigned number;

	for (number = 0;; number++) {
		if (number < known->count && !all && !known->function[number].stale &&
		    !u64map_find(port->ports, known->function[number].index))
			continue;
		if (!read_function(port, number, &function))
			break;
		if (number == known->count)
			known->function =
				grow(known->function, known->count++, sizeof(*known->function));
		known->function[number] = summary_of(port, &function);
	}
	known->count = number;
}

static unsigned place_of(enum nic_item setting)
{
	unsigned place = 0;

	while (place < FUNCTION_SETTINGS - 1 && settings[place] != setting)
		place++;
	return place;
}

/* Whether one of the port's items covers this function. If so, `own` gets the function's value. */
static bool covers(enum nic_item item, const struct known_function *function, uint32_t *own)
{
	enum nic_item setting = item_at(item)->of_port;

	*own = function->number[place_of(setting)];
	if (!(function->has & BIT(place_of(setting))))
		return false;
	if (setting == ITEM_FORCED_CLASS)
		return (*own == UNSET) == (item == ITEM_UNSET_FUNCTION_CLASS);
	return setting != ITEM_MTU || function->running == (item == ITEM_FUNCTION_MTU);
}

static void merge(enum nic_item item, const struct functions *known, struct nic_settings *port)
{
	uint32_t own;

	for (size_t i = 0; i < known->count; i++) {
		if (covers(item, &known->function[i], &own))
			setting_store_number(port, item,
					     port->has & ITEM_BIT(item) && port->number[item] != own
						     ? MIXED
						     : own);
	}
}

static uint32_t fingerprint_of(const struct functions *known)
{
	uint32_t set = 0;

	for (size_t i = 0; i < known->count; i++) {
		const struct known_function *function = &known->function[i];
		const uint32_t seen[] = { set, function->index, function->running, function->has,
					  function->number[place_of(ITEM_FORCED_CLASS)] == UNSET };

		set = (uint32_t)fingerprint((struct bytes){ (const uint8_t *)seen, sizeof(seen) });
	}
	return set;
}

void functions_read(struct device *port, bool all, struct functions *known, struct nic_state *state)
{
	refresh(port, all, known);
	state->function_count = (uint16_t)known->count;
	state->function_set = fingerprint_of(known);
	for_each_item(item) {
		if (item_at(item)->via == VIA_FUNCTIONS)
			merge(item, known, &state->settings);
	}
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

static bool needs(const struct nic_write *write, const struct known_function *function)
{
	uint32_t own;

	return covers(write->item, function, &own) && own != write->number;
}

/* A function may move into a pod at any moment, so each is looked at again before its write. */
unsigned functions_write(struct device *port, const struct nic_write *write,
			 struct functions *known, struct former *former)
{
	const struct nic_write own = { (uint8_t)item_at(write->item)->of_port,
				       .number = write->number };
	struct function function;
	unsigned first_error = 0;

	refresh(port, false, known);
	for (unsigned number = 0; number < known->count; number++) {
		struct known_function *each = &known->function[number];
		unsigned error;

		if (!needs(write, each) || !read_function(port, number, &function))
			continue;
		*each = summary_of(port, &function);
		each->stale = true;
		if (!needs(write, each))
			continue;
		former_note(former, (struct former_value){ write->item, each->identity, UINT32_MAX,
							   nic_number(&function.state, own.item) });
		error = write_one(port, &function, &own);
		if (!first_error && error != ENODEV)
			first_error = error;
	}
	return first_error;
}

unsigned functions_put_back(struct device *port, const struct former_value *value,
			    struct functions *known)
{
	const struct nic_write own = { (uint8_t)item_at(value->item)->of_port,
				       .number = value->value };
	struct function function;

	for (unsigned number = 0; number < known->count; number++) {
		if (known->function[number].identity == value->device &&
		    read_function(port, number, &function) &&
		    function.state.settings.has & ITEM_BIT(own.item))
			return write_one(port, &function, &own);
	}
	return ENODEV;
}

bool functions_note_device(struct functions *known, uint32_t identity)
{
	for (size_t i = 0; i < known->count; i++) {
		if (known->function[i].identity == identity)
			return known->function[i].stale = true;
	}
	return false;
}

/* One that cannot be placed may stand where any function without an interface stood. */
void functions_note_link(struct functions *known, const struct link_info *link)
{
	for (size_t i = 0; i < known->count; i++) {
		if (known->function[i].index == link->index) {
			known->function[i].stale = true;
			return;
		}
	}
	if (functions_note_device(known,
				  file_identity(text_of("/sys/class/net/%s/device", link->name).s)))
		return;
	for (size_t i = 0; i < known->count; i++)
		known->function[i].stale |= !known->function[i].index;
}
