/* The value of a write in words, for each type of value. */
#include "core/model/describe.h"
#include "core/model/ets.h"
#include "core/model/nic_state.h"

static struct text mode(const struct nic_write *write)
{
	return text_of("host, IEEE");
}

static struct text number(const struct nic_write *write)
{
	const struct item *item = item_at(write->item);

	if (!write->number && item->range.or_off)
		return text_of("off");
	if (write->number >= MIXED)
		return text_of(write->number == MIXED ? "mixed" : "not set");
	if (write->number == 1 && item->range.or_off && item->range.max == 1)
		return text_of("on");
	return text_of("%s%u%s", item->prefix ? item->prefix : "", write->number,
		       item->unit ? item->unit : "");
}

static struct text pause_directions(const struct nic_write *write)
{
	static const char *const names[] = { "off", "rx", "tx", "rx, tx" };

	return text_of("%s", names[write->number & (PAUSE_RX | PAUSE_TX)]);
}

static struct text app(const struct nic_write *write)
{
	return describe_app(write->app);
}

static struct text ets(const struct nic_write *write)
{
	return describe_ets(&write->ets);
}

static struct text pfc(const struct nic_write *write)
{
	return describe_priorities(write->pfc);
}

struct text describe_rate(uint32_t mbit)
{
	return mbit % 1000 == 0 ? text_of("%uG", mbit / 1000) : text_of("%uM", mbit);
}

static struct text rates(const struct nic_write *write)
{
	struct text text = { 0 };

	for_each_class(tc) {
		if (write->rates.mbit[tc])
			text_add(&text, "%stc%u %s", text.len ? ", " : "", tc,
				 describe_rate(write->rates.mbit[tc]).s);
	}
	return text.len ? text : text_of("none");
}

unsigned buffer_priorities(const struct buffers *buffers, uint8_t buffer)
{
	return priorities_mapped_to(buffers->of_priority, buffer);
}

static struct text buffers(const struct nic_write *write)
{
	struct text text = { 0 };

	for_each_class(i) {
		unsigned priorities = buffer_priorities(&write->buffers, i);

		if (priorities || write->buffers.size[i])
			text_add(&text, "%s%u (prio %s)", text.len ? ", " : "",
				 write->buffers.size[i], describe_priorities(priorities).s);
	}
	return text;
}

static struct text priorities(const struct nic_write *write)
{
	return describe_priorities(write->number & UINT8_MAX);
}

/* As `ip link` writes it. */
static struct text vlan_map(const struct nic_write *write)
{
	struct text text = { 0 };

	for (unsigned from = 0; from < PRIORITY_COUNT; from++) {
		unsigned to = vlan_map_at(write->number, from);

		if (to)
			text_add(&text, "%s%u:%s", text.len ? " " : "", from,
				 to == VLAN_MAP_MIXED ? "mixed" : text_of("%u", to).s);
	}
	return text.len ? text : text_of("none");
}

static struct text former(const struct nic_write *write)
{
	return text_of("as before");
}

struct text describe_write_value(const struct nic_write *write)
{
	static struct text (*const describe[TYPE_COUNT])(const struct nic_write *write) = {
		[TYPE_MODE] = mode,
		[TYPE_ENTRY] = app,
		[TYPE_ETS] = ets,
		[TYPE_PFC] = pfc,
		[TYPE_RATES] = rates,
		[TYPE_BUFFERS] = buffers,
		[TYPE_NUMBER] = number,
		[TYPE_PRIORITIES] = priorities,
		[TYPE_PAUSE] = pause_directions,
		[TYPE_VLAN_MAP] = vlan_map,
		[TYPE_FORMER] = former,
	};

	return describe[item_at(write->item)->type](write);
}

/* A bare number is enough in a column, but in a sentence a priority must be called one. */
static struct text value_in_phrase(const struct nic_write *write)
{
	enum value_type type = item_at(write->item)->type;
	unsigned mask = type == TYPE_PFC ? write->pfc : write->number & UINT8_MAX;

	if (type == TYPE_ENTRY)
		return text_of("%s on priority %u",
			       describe_protocol(write->app.selector, write->app.protocol).s,
			       write->app.priority);
	if (type == TYPE_PFC || type == TYPE_PRIORITIES)
		return mask ? text_of("on %s", name_priorities(mask).s) : text_of("off");
	return describe_write_value(write);
}

struct text describe_write(const struct nic_write *write)
{
	const struct item *item = item_at(write->item);
	const char *gap = item->phrase ? strstr(item->phrase, "{}") : NULL;
	struct text value = value_in_phrase(write);

	if (!gap)
		return text_of("%s %s", item->title, value.s);
	return text_of("%s%.*s%s%s", write->remove ? "the removal of " : "",
		       (int)(gap - item->phrase), item->phrase, value.s, gap + 2);
}

struct text describe_items(item_set items)
{
	struct text text = { 0 };

	for_each_item(item) {
		if (items & ITEM_BIT(item))
			text_add(&text, "%s%s", text.len ? ", " : "", nic_item_name(item));
	}
	return text;
}
