#include "core/protocol/buffers.h"

#define CABLE_DEFAULT 7
/* Ethernet header, VLAN tag and FCS, then preamble and gap. */
#define WIRE_OVERHEAD (22 + 20)
#define PFC_FRAME_ON_WIRE 84
#define OCTETS_PER_QUANTUM 64
#define CELL_MAX 256
#define SIZE_STEP 1024

struct terms {
	uint32_t gbit, metres, mtu;
	uint32_t frames, cable, reaction; /* the headroom, in octets */
	uint32_t driver; /* what the driver insists on, if it has a rule of its own */
};

enum buffer_mode buffer_mode_of(const struct endpoint *self)
{
	const struct port_policy *policy = self->policy;
	bool for_cable = policy->setting[ITEM_CABLE] != UNSET && self->driver->headroom &&
			 !policy->buffer_mode_given;

	return policy->buffer_mode == BUFFERS_KEEP && for_cable ? BUFFERS_AUTO
								: policy->buffer_mode;
}

/* How long a peer may take to react, in pause quanta: IEEE 802.3 annex 31B. */
static uint32_t reaction_quanta(uint32_t gbit)
{
	static const uint32_t limits[][2] = { { 10, 67 },   { 25, 80 },	  { 40, 118 }, { 50, 147 },
					      { 100, 394 }, { 200, 453 }, { 400, 905 } };

	for (size_t i = 0; i < COUNT_OF(limits); i++) {
		if (gbit <= limits[i][0])
			return limits[i][1];
	}
	return 905 * gbit / 400;
}

static uint32_t cable_length(const struct endpoint *self)
{
	uint32_t set = self->nic->settings.number[ITEM_CABLE];

	if (self->policy->setting[ITEM_CABLE] != UNSET)
		return self->policy->setting[ITEM_CABLE];
	return set && has_quirk(self->driver, QUIRK_DELAY_IN_METRES) ? set : CABLE_DEFAULT;
}

static struct terms terms_for(const struct endpoint *self)
{
	struct terms t = {
		.gbit = (self->speed + 999) / 1000,
		.metres = cable_length(self),
		.mtu = self->policy->setting[ITEM_MTU] != UNSET && !policy_read_only(self->policy)
			       ? self->policy->setting[ITEM_MTU]
			       : self->link->mtu,
	};

	/* The frame that we had just begun, the pause, and the peer's frame in progress. */
	t.frames = 2 * (t.mtu + WIRE_OVERHEAD) + PFC_FRAME_ON_WIRE;
	/* Both ways, at 5 ns a metre. */
	t.cable = t.metres * t.gbit * 5 / 4;
	t.reaction = OCTETS_PER_QUANTUM * reaction_quanta(t.gbit);
	if (self->driver->headroom)
		t.driver = self->driver->headroom(t.gbit, t.metres, t.mtu);
	return t;
}

uint32_t headroom_for(const struct endpoint *self)
{
	struct terms t = terms_for(self);

	return self->speed ? (uint32_t)larger(t.frames + t.cable + t.reaction, t.driver) : 0;
}

/* Twice the headroom: small frames waste up to half of the cells that a buffer is made of. */
static uint32_t lossless_size(const struct endpoint *self)
{
	return (2 * headroom_for(self) + SIZE_STEP - 1) / SIZE_STEP * SIZE_STEP;
}

/* A size beyond the card's memory would fail the whole write, and the map would stay behind. */
static uint32_t size_that_fits(const struct endpoint *self)
{
	const struct nic_state *nic = self->nic;
	uint32_t present = nic->settings.buffers.size[1];

	if (!nic->buffer_total || lossless_size(self) + SIZE_STEP < nic->buffer_total)
		return lossless_size(self);
	return present ? present : nic->buffer_total / 2 / SIZE_STEP * SIZE_STEP;
}

bool buffers_for(const struct endpoint *self, uint8_t pfc, struct buffers *buffers)
{
	const struct nic_state *nic = self->nic;
	uint32_t size = size_that_fits(self);
	uint64_t taken = 0;
	uint8_t next = pfc != UINT8_MAX;
	/* Buffer 0 counts too: it is lossless between a change of PFC and the new map. */
	bool shared =
		nic->buffer_total && (uint64_t)(count_bits(pfc) + next) * size > nic->buffer_total;

	*buffers = (struct buffers){
		.size = { nic->settings.buffers.size[0] ? nic->settings.buffers.size[0] : size }
	};
	for_each_priority(p) {
		if (pfc & BIT(p)) {
			buffers->of_priority[p] = next;
			buffers->size[next] = size;
			taken = shared ? size : taken + size;
			next += !shared;
		}
	}
	/* The lossy buffer keeps its size unless the others need the room. */
	if (pfc != UINT8_MAX && nic->buffer_total > taken + SIZE_STEP &&
	    buffers->size[0] + taken > nic->buffer_total)
		buffers->size[0] = (uint32_t)(nic->buffer_total - taken) / SIZE_STEP * SIZE_STEP;
	return size > 0;
}

static unsigned lossless_buffers(const struct buffers *buffers, uint8_t pfc)
{
	unsigned lossless = 0;

	for_each_priority(p) {
		if (pfc & BIT(p))
			lossless |= BIT(buffers->of_priority[p]);
	}
	return lossless;
}

/* Takes what is too much from the buffers that are lossless only until the new map comes. */
static void shrink_to_total(struct buffers *step, const struct buffers *wanted, uint32_t total)
{
	uint64_t sum = 0;

	for_each_class(i)
		sum += step->size[i];
	for_each_class(i) {
		uint64_t cut = total && sum > total
				       ? smaller(sum - total, step->size[i] - wanted->size[i])
				       : 0;

		step->size[i] -= (uint32_t)cut;
		sum -= cut;
	}
}

void buffers_grow_first(struct buffers *wanted, const struct nic_state *have)
{
	struct buffers step = have->settings.buffers;
	unsigned lossless_now = lossless_buffers(&step, have->values.pfc);
	unsigned lossless_then = lossless_buffers(wanted, have->values.pfc);
	bool too_small = false;

	for_each_class(i) {
		too_small |= lossless_then & BIT(i) && step.size[i] < wanted->size[i];
		if (!(lossless_now & ~lossless_then & BIT(i)) || step.size[i] < wanted->size[i])
			step.size[i] = wanted->size[i];
	}
	if (!too_small || memcmp(step.of_priority, wanted->of_priority, PRIORITY_COUNT) == 0)
		return;
	shrink_to_total(&step, wanted, have->buffer_total);
	*wanted = step;
}

struct text describe_buffer_arithmetic(const struct endpoint *self)
{
	struct terms t = terms_for(self);
	struct text text = text_of("At %u Gbit/s over %u m with MTU %u, headroom is %u (frames) + "
				   "%u (cable) + %u (the peer's reaction) = %u octets",
				   t.gbit, t.metres, t.mtu, t.frames, t.cable, t.reaction,
				   t.frames + t.cable + t.reaction);

	if (t.driver > t.frames + t.cable + t.reaction)
		text_add(&text, ", but %u by the driver's own rule", t.driver);
	text_add(&text, ". A lossless buffer gets twice that, %u.", lossless_size(self));
	return text;
}

void buffers_accept_rounding(struct buffers *wanted, const struct buffers *have)
{
	for_each_class(i) {
		if (have->size[i] <= wanted->size[i] &&
		    wanted->size[i] - have->size[i] < CELL_MAX && have->size[i])
			wanted->size[i] = have->size[i];
	}
}
