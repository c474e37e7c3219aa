#include "kernel/transceiver.h"

#include <linux/ethtool_netlink.h>
#include <linux/genetlink.h>

#define HALF_PAGE 128
#define FIRST_ADDRESS 0x50
/* A lane with less than a microwatt is dark. */
#define DARK 10

/* An offset below HALF_PAGE is in the lower half, which all pages share. */
struct place {
	uint8_t page, offset;
};

/* Where SFF-8472, SFF-8636 and CMIS have each gauge and its limits. */
static const struct layout {
	const char *identifiers;
	struct {
		uint8_t offset, mask, value;
	} monitored; /* these bits say that the module has calibrated gauges and limits */
	uint8_t address, lanes;
	struct place value[GAUGE_COUNT], limits[GAUGE_COUNT];
} layouts[] = {
	{ "\x03",
	  { 92, 0x50, 0x40 },
	  0x51,
	  1,
	  { { 0, 96 }, { 0, 102 }, { 0, 104 } },
	  { { 0, 0 }, { 0, 24 }, { 0, 32 } } },
	{ "\x0c\x0d\x11",
	  { 2, 0x04, 0 },
	  0x50,
	  4,
	  { { 0, 22 }, { 0, 50 }, { 0, 34 } },
	  { { 3, 128 }, { 3, 192 }, { 3, 176 } } },
	{ "\x18\x19\x1b\x1e\x1f\x20",
	  { 2, 0x80, 0 },
	  0x50,
	  8,
	  { { 0, 14 }, { 0x11, 154 }, { 0x11, 186 } },
	  { { 2, 128 }, { 2, 176 }, { 2, 192 } } },
};

struct reader {
	const struct ethtool_requests *requests;
	uint32_t index;
	bool (*hurried)(const void *context);
	const void *context;
	enum optics_state state;
	uint8_t address;
	uint8_t *into;
	size_t len;
	bool answered;
};

static void on_octets(void *context, struct nlmsghdr *reply)
{
	struct reader *r = context;

	r->answered = attr_copy(nlmsg_find_attr(reply, GENL_HDRLEN, ETHTOOL_A_MODULE_EEPROM_DATA),
				r->into, r->len);
}

static struct cursor fetch(struct reader *r, struct place place, uint8_t *into, size_t len)
{
	struct nl_msg *request;

	if (r->state == OPTICS_READ && r->hurried(r->context))
		r->state = OPTICS_UNREAD;
	if (r->state != OPTICS_READ)
		return (struct cursor){ 0 };
	request = ethtool_request(r->requests, ETHTOOL_MSG_MODULE_EEPROM_GET, r->index, 0);
	nla_put_u32(request, ETHTOOL_A_MODULE_EEPROM_OFFSET, place.offset);
	nla_put_u32(request, ETHTOOL_A_MODULE_EEPROM_LENGTH, (uint32_t)len);
	nla_put_u8(request, ETHTOOL_A_MODULE_EEPROM_PAGE, place.page);
	nla_put_u8(request, ETHTOOL_A_MODULE_EEPROM_I2C_ADDRESS, r->address);
	r->into = into;
	r->len = len;
	r->answered = false;
	netlink_request(r->requests->sock, request, on_octets, r);
	if (!r->answered)
		r->state = OPTICS_NONE;
	return cursor_over((struct bytes){ into, r->answered ? len : 0 });
}

static int32_t take_value(struct cursor *c, enum gauge_kind kind)
{
	return kind == GAUGE_TEMPERATURE ? (int16_t)take_u16(c) : take_u16(c);
}

/* A module may have more lanes than the port uses, so dark ones count only if all are. */
static struct gauge read_gauge(struct reader *r, const struct layout *layout, enum gauge_kind kind)
{
	uint8_t octets[HALF_PAGE];
	size_t lanes = kind == GAUGE_TEMPERATURE ? 1 : layout->lanes;
	struct cursor c = fetch(r, layout->value[kind], octets, 2 * lanes);
	struct gauge gauge = { 0 };
	bool any = false;

	while (c.left > 0) {
		int32_t value = take_value(&c, kind);

		if (kind != GAUGE_TEMPERATURE && value < DARK)
			continue;
		gauge.lowest = any && gauge.lowest < value ? gauge.lowest : value;
		gauge.highest = any && gauge.highest > value ? gauge.highest : value;
		any = true;
	}
	c = fetch(r, layout->limits[kind], octets, 2 * (size_t)THRESHOLD_COUNT);
	for (enum threshold t = 0; c.left > 0; t++)
		gauge.limit[t] = take_value(&c, kind);
	return gauge;
}

static const struct layout *layout_of(const uint8_t lower[HALF_PAGE])
{
	for (const struct layout *l = layouts; lower[0] && l < layouts + COUNT_OF(layouts); l++) {
		if (strchr(l->identifiers, lower[0]) &&
		    (lower[l->monitored.offset] & l->monitored.mask) == l->monitored.value)
			return l;
	}
	return NULL;
}

struct optics transceiver_read(const struct ethtool_requests *requests, uint32_t index,
			       bool (*hurried)(const void *context), const void *context)
{
	struct reader r = {
		requests,     index, hurried, context, requests->sock ? OPTICS_READ : OPTICS_NONE,
		FIRST_ADDRESS
	};
	uint8_t lower[HALF_PAGE] = { 0 };
	struct optics optics = { 0 };
	const struct layout *layout;

	fetch(&r, (struct place){ 0 }, lower, sizeof(lower));
	layout = layout_of(lower);
	if (!layout)
		return (struct optics){ r.state == OPTICS_UNREAD ? OPTICS_UNREAD : OPTICS_NONE };
	r.address = layout->address;
	for (enum gauge_kind kind = 0; kind < GAUGE_COUNT; kind++)
		optics.gauge[kind] = read_gauge(&r, layout, kind);
	optics.state = r.state;
	return optics;
}
