/* Converts a port's `buffer` sections to one table. */
#include "config/keys.h"

static bool read_buffer(struct reader *reader, cfg_t *cfg, unsigned *seen, unsigned *listed,
			struct buffers *buffers)
{
	struct buffer_values values = { 0 };
	uint8_t number;

	if (!read_title(reader, cfg, seen, &number) ||
	    !read_keys(reader, cfg, SCOPE_BUFFER, &values, NULL))
		return false;
	if (!given_option(cfg, "size"))
		return reader_fail(reader, cfg->line, "buffer %u needs a 'size'", number);
	if (values.priorities & *listed)
		return reader_fail(reader, cfg->line, "priority %u is in two buffers",
				   lowest_bit(values.priorities & *listed));
	*listed |= values.priorities;
	buffers->size[number] = values.size;
	for_each_priority(p) {
		if (values.priorities & BIT(p))
			buffers->of_priority[p] = number;
	}
	return true;
}

bool read_buffers(struct reader *reader, cfg_t *port, struct section_values *section)
{
	struct port_policy *policy = &section->values.policy;
	unsigned count = cfg_size(port, "buffer");
	unsigned seen = 0;
	unsigned listed = 0;
	int line = count ? cfg_getnsec(port, "buffer", 0)->line : 0;

	if (count == 0)
		return true;
	for (unsigned i = 0; i < count; i++) {
		if (!read_buffer(reader, cfg_getnsec(port, "buffer", i), &seen, &listed,
				 &policy->buffers))
			return false;
	}
	if (given_option(port, "buffers"))
		return reader_fail(reader, line,
				   "give either 'buffers' or 'buffer' sections, not both");
	if (listed != UINT8_MAX && !(seen & BIT(0)))
		return reader_fail(
			reader, line,
			"priorities that no buffer lists go to buffer 0, which needs a 'size'");
	policy->buffer_mode = BUFFERS_BY_HAND;
	return true;
}
