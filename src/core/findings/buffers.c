/* Findings about the receive buffers as they read back, since firmware may rearrange them. */
#include "core/protocol/buffers.h"
#include "core/findings/judging.h"
#include "core/findings/qos_path.h"
#include "core/findings/status.h"
#include "core/model/describe.h"

/* A NIC that shows no size at all keeps its buffers to itself. */
static bool shows_buffers(const struct port_view *port)
{
	const struct nic_settings *settings = &port->self.nic->settings;

	return settings->has & ITEM_BIT(ITEM_BUFFERS) &&
	       memcmp(settings->buffers.size, (uint32_t[CLASS_COUNT]){ 0 },
		      sizeof(settings->buffers.size)) != 0 &&
	       findings_at_rest(port);
}

static bool fix_by_sizing(const struct port_view *port, struct finding *f)
{
	if (port->self.policy->observe)
		return finding_fix_by_writing(f, port, "buffers = auto");
	if (buffer_mode_of(&port->self) == BUFFERS_AUTO)
		return finding_fix_by_setting(f, port);
	finding_fix(f, "Let dcbxd lay the buffers out:");
	return finding_policy(f, port, "buffers = auto");
}

static bool headroom_short(const struct port_view *port, msec_t now, struct finding *f)
{
	const struct nic_state *nic = port->self.nic;
	const struct buffers *buffers = &nic->settings.buffers;
	uint32_t headroom = headroom_for(&port->self);

	for_each_priority(p) {
		uint32_t size = buffers->size[buffers->of_priority[p]];

		if (!(nic->values.pfc & BIT(p)) || size >= headroom || size == 0)
			continue;
		text_add(&f->evidence,
			 "Lossless priority %u has a buffer of %u octets, but %u can arrive after "
			 "a pause.",
			 p, size, headroom);
		if (buffer_mode_of(&port->self) == BUFFERS_AUTO && nic->buffer_total &&
		    2 * headroom >= nic->buffer_total)
			return finding_fix(f,
					   "The NIC has only %u octets of buffer. Use a shorter "
					   "cable or a smaller MTU.",
					   nic->buffer_total);
		return fix_by_sizing(port, f);
	}
	return false;
}

/* A job needs the lossless priorities, RoCE's, the CNPs', and priority 0 for ARP. */
static bool buffer_empty(const struct port_view *port, msec_t now, struct finding *f)
{
	const struct nic_state *nic = port->self.nic;
	unsigned starved = 0;

	for_each_class(i)
		starved |= nic->settings.buffers.size[i]
				   ? 0
				   : buffer_priorities(&nic->settings.buffers, (uint8_t)i);
	if (!starved)
		return false;
	if (!(starved & (nic->values.pfc | BIT(0) | BIT(port_roce_priority(port)) |
			 BIT(port_roce(port).cnp_priority))))
		f->severity = LEVEL_WARNING;
	text_add(&f->evidence,
		 "The receive buffer of priority %s has no memory, so the NIC may drop all that "
		 "arrives there.",
		 describe_priorities(starved).s);
	return fix_by_sizing(port, f);
}

static bool buffer_shared(const struct port_view *port, msec_t now, struct finding *f)
{
	const struct nic_state *nic = port->self.nic;

	for_each_class(i) {
		unsigned priorities = buffer_priorities(&nic->settings.buffers, (uint8_t)i);

		if (!(priorities & nic->values.pfc) || !(priorities & ~nic->values.pfc))
			continue;
		text_add(&f->evidence,
			 "Lossless priority %s shares receive buffer %u with lossy priority %s, "
			 "whose "
			 "traffic no pause stops and can fill it.",
			 describe_priorities(priorities & nic->values.pfc).s, i,
			 describe_priorities(priorities & ~nic->values.pfc).s);
		return fix_by_sizing(port, f);
	}
	return false;
}

static const struct finding_rule rules[] = {
	{ FINDING_HEADROOM_SHORT, LEVEL_ERROR, CHAIN_MARKS, headroom_short },
	{ FINDING_BUFFER_EMPTY, LEVEL_ERROR, CHAIN_MARKS, buffer_empty },
	{ FINDING_BUFFER_SHARED, LEVEL_WARNING, CHAIN_MARKS, buffer_shared },
};

const struct finding_topic findings_of_buffers = { rules, COUNT_OF(rules), shows_buffers };
