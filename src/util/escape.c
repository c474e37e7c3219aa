#include "util/escape.h"

static void put_escaped(struct writer *w, uint8_t octet)
{
	static const char letters[] = { ['\t'] = 't', ['\n'] = 'n', ['\r'] = 'r', ['\\'] = '\\' };
	static const char hex[] = "0123456789abcdef";

	if (octet < sizeof(letters) && letters[octet])
		put_bytes(w, (char[]){ '\\', letters[octet] }, 2);
	else if (octet >= ' ' && octet <= '~')
		put_u8(w, octet);
	else
		put_bytes(w, (char[]){ '\\', 'x', hex[octet >> 4], hex[octet & 0x0f] }, 4);
}

char *escape(struct bytes text, char *out, size_t room)
{
	struct writer w = writer_into((uint8_t *)out, room - 1);
	struct cursor c = cursor_over(text);

	while (c.left > 0 && !w.overrun)
		put_escaped(&w, take_u8(&c));
	out[w.len] = '\0';
	return out;
}
