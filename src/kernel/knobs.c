#include "kernel/knobs.h"

#include <errno.h>

#include "kernel/files.h"

static struct text path_of(const struct device *device, const struct knob *knob, uint8_t priority)
{
	struct text path = driver_expand(knob->path[0], device->name, device->bus);

	if (knob->path[1] && !file_exists(path.s))
		path = driver_expand(knob->path[1], device->name, device->bus);
	if (knob->per_priority)
		text_add(&path, "/%u", priority);
	return path;
}

static bool read_file(const struct device *device, const struct knob *knob, uint32_t *number)
{
	const uint8_t count = knob->per_priority ? PRIORITY_COUNT : 1;
	uint64_t value;

	*number = 0;
	for (uint8_t p = 0; p < count; p++) {
		if (!file_number(path_of(device, knob, p).s, &value) || value > UINT32_MAX)
			return false;
		*number |= (uint32_t)(knob->per_priority ? (uint64_t)(value != 0) << p : value);
	}
	return true;
}

void knobs_read(struct device *device, struct nic_state *state)
{
	for_each_knob(knob, device->driver) {
		struct nic_write value = { .item = (uint8_t)knob->item };

		if (read_file(device, knob, &value.number))
			setting_store(&state->settings, &value);
	}
}

/* Only the files that differ: one driver answers EPERM to enabling what is enabled. */
static unsigned write_bits(const struct device *device, const struct knob *knob, unsigned bits,
			   unsigned had)
{
	unsigned error = 0;

	for_each_priority(p) {
		if (!error && (bits ^ had) & BIT(p))
			error = file_set(path_of(device, knob, p).s, bits & BIT(p) ? "1" : "0");
	}
	return error;
}

unsigned knobs_write(struct device *device, const struct nic_write *write,
		     const struct nic_state *have)
{
	for_each_knob(knob, device->driver) {
		if (knob->item != write->item)
			continue;
		if (knob->per_priority)
			return write_bits(device, knob, write->number,
					  have->settings.number[write->item]);
		return file_set(path_of(device, knob, 0).s, text_of("%u", write->number).s);
	}
	return EOPNOTSUPP;
}
