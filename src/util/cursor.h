/*
 * The only code that indexes a frame. A cursor reads and a writer appends, both big-endian.
 * Running off the end is not an error at the call site: it sets `overrun`, yields zeros, and the
 * caller tests the flag once when it is done.
 */
#ifndef UTIL_CURSOR_H
#define UTIL_CURSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "util/bits.h"

/* A view of bytes that someone else owns. */
struct bytes {
	const uint8_t *data;
	size_t len;
};

struct cursor {
	const uint8_t *at;
	size_t left;
	bool overrun;
};

struct writer {
	uint8_t *start;
	size_t len, room;
	bool overrun;
};

static inline struct bytes bytes_of_string(const char *string)
{
	return (struct bytes){ (const uint8_t *)string, strlen(string) };
}

static inline bool bytes_equal(struct bytes a, struct bytes b)
{
	return a.len == b.len && (a.len == 0 || memcmp(a.data, b.data, a.len) == 0);
}

static inline struct cursor cursor_over(struct bytes bytes)
{
	return (struct cursor){ bytes.data, bytes.len, false };
}

static inline struct bytes take_bytes(struct cursor *c, size_t len)
{
	struct bytes taken = { c->at, len };

	if (len > c->left) {
		c->overrun = true;
		c->left = 0;
		taken.len = 0;
	} else if (len > 0) {
		c->at += len;
		c->left -= len;
	}
	return taken;
}

static inline void take_into(struct cursor *c, void *out, size_t len)
{
	struct bytes taken = take_bytes(c, len);

	if (taken.len > 0)
		memcpy(out, taken.data, len);
	else
		memset(out, 0, len);
}

static inline uint32_t take_number(struct cursor *c, size_t octets)
{
	struct bytes taken = take_bytes(c, octets);
	uint32_t value = 0;

	for (size_t i = 0; i < taken.len; i++)
		value = value << 8 | taken.data[i];
	return value;
}

static inline uint8_t take_u8(struct cursor *c)
{
	return (uint8_t)take_number(c, 1);
}

static inline uint16_t take_u16(struct cursor *c)
{
	return (uint16_t)take_number(c, 2);
}

static inline uint32_t take_u32(struct cursor *c)
{
	return take_number(c, 4);
}

static inline struct writer writer_into(uint8_t *buffer, size_t room)
{
	return (struct writer){ buffer, 0, room, false };
}

static inline void put_bytes(struct writer *w, const void *data, size_t len)
{
	if (len > w->room - w->len) {
		w->overrun = true;
	} else if (len > 0) {
		memcpy(w->start + w->len, data, len);
		w->len += len;
	}
}

static inline void put_number(struct writer *w, uint32_t value, size_t octets)
{
	while (octets-- > 0) {
		uint8_t octet = (uint8_t)(value >> (8 * octets));

		put_bytes(w, &octet, 1);
	}
}

static inline void put_u8(struct writer *w, uint32_t value)
{
	put_number(w, value, 1);
}

static inline void put_u16(struct writer *w, uint32_t value)
{
	put_number(w, value, 2);
}

static inline void put_u32(struct writer *w, uint32_t value)
{
	put_number(w, value, 4);
}

#endif
