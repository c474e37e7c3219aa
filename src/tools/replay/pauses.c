#include "tools/replay/pauses.h"

#include <stdlib.h>

#include "core/model/describe.h"
#include "util/alloc.h"

#define OPCODE_PAUSE 0x0001
#define OPCODE_PFC 0x0101
#define LINK_WIDE PRIORITY_COUNT
#define SENDERS_MAX 1024

struct tally {
	json_int_t pauses, resumes, quanta;
};

struct sender {
	struct mac mac;
	struct tally tally[PRIORITY_COUNT + 1];
};

/* Beyond the limit, senders are counted together under the broadcast address. */
static struct sender *sender_for(struct pauses *pauses, struct mac mac)
{
	struct sender *sender = u64map_find(&pauses->senders, mac_number(mac));

	if (!sender && pauses->senders.count >= SENDERS_MAX) {
		memset(&mac, 0xff, sizeof(mac));
		sender = u64map_find(&pauses->senders, mac_number(mac));
	}
	if (!sender) {
		sender = allocate(sizeof(*sender));
		sender->mac = mac;
		u64map_insert(&pauses->senders, mac_number(mac), sender);
	}
	return sender;
}

uint8_t pauses_count(struct pauses *pauses, struct mac sender, struct cursor *payload)
{
	uint16_t opcode = take_u16(payload);
	unsigned enabled = opcode == OPCODE_PFC ? take_u16(payload) & 0xffU : BIT(LINK_WIDE);
	unsigned paused = 0;

	if (opcode != OPCODE_PFC && opcode != OPCODE_PAUSE)
		return 0;
	for (unsigned p = opcode == OPCODE_PFC ? 0 : LINK_WIDE; enabled >> p; p++) {
		uint16_t quanta = take_u16(payload);
		struct tally *tally;

		if (!(enabled & BIT(p)) || payload->overrun)
			continue;
		tally = &sender_for(pauses, sender)->tally[p];
		tally->pauses += quanta > 0;
		tally->resumes += quanta == 0;
		tally->quanta += quanta;
		paused |= quanta > 0 ? BIT(p) : 0;
	}
	return (uint8_t)paused;
}

json_t *pauses_report(const struct pauses *pauses)
{
	json_t *rows = json_array();

	for (size_t i = 0; i < pauses->senders.count; i++) {
		const struct sender *sender = pauses->senders.slot[i].value;

		for (unsigned p = 0; p <= LINK_WIDE; p++) {
			const struct tally *t = &sender->tally[p];

			if (t->pauses || t->resumes)
				json_array_append_new(
					rows,
					json_pack("{ss so sI sI sI}", "source",
						  describe_mac(sender->mac).s, "priority",
						  p == LINK_WIDE ? json_null() : json_integer(p),
						  "pauses", t->pauses, "resumes", t->resumes,
						  "quanta", t->quanta));
		}
	}
	return rows;
}

void pauses_render(struct page *page, const json_t *rows)
{
	const json_t *row;
	size_t i;

	if (json_array_size(rows) == 0)
		return;
	page_newline(page);
	page_print(page, STYLE_HEADING, "%-18s %-16s %12s %12s %17s", "PAUSE FRAMES FROM", "FOR",
		   "PAUSES", "RESUMES", "QUANTA");
	page_newline(page);
	json_array_foreach(rows, i, row) {
		page_print(page, STYLE_PLAIN, "%-18s %-16s %12lld %12lld %17lld",
			   string_of(row, "source"),
			   member(row, "priority")
				   ? text_of("priority %lld", number_of(row, "priority")).s
				   : "the whole link",
			   number_of(row, "pauses"), number_of(row, "resumes"),
			   number_of(row, "quanta"));
		page_newline(page);
	}
}

void pauses_clear(struct pauses *pauses)
{
	for (size_t i = 0; i < pauses->senders.count; i++)
		free(pauses->senders.slot[i].value);
	u64map_clear(&pauses->senders);
}
