#include "tools/replay/formats.h"

#include <ctype.h>

static const struct {
	const char *magic, *name, *unpack;
} packers[] = {
	{ "\x28\xb5\x2f\xfd", "zstd", "zstd -dc" },
	{ "\xfd\x37zXZ", "xz", "xz -dc" },
	{ "BZh", "bzip2", "bzip2 -dc" },
	{ "\x04\x22\x4d\x18", "lz4", "lz4 -dc" },
	{ "PK\x03\x04", "zip", "unzip -p" },
};

static bool starts_with(struct bytes head, const char *magic)
{
	return bytes_equal((struct bytes){ head.data, smaller(head.len, strlen(magic)) },
			   bytes_of_string(magic));
}

static bool is_text(struct bytes head)
{
	for (size_t i = 0; i < head.len; i++) {
		if (head.data[i] < ' ' && !isspace(head.data[i]))
			return starts_with(head, "\xff\xfe") || starts_with(head, "\xfe\xff");
	}
	return head.len > 0;
}

struct text describe_other_format(struct bytes head, const char *path)
{
	struct text file = text_quoted(text_escaped(path).s);

	for (size_t i = 0; i < COUNT_OF(packers); i++) {
		if (starts_with(head, packers[i].magic))
			return text_of("it is compressed with %s. Run: %s %s | dcbctl replay -",
				       packers[i].name, packers[i].unpack, file.s);
	}
	if (is_text(head))
		return text_of("it is text. Capture with 'tcpdump -w', or if it is a hex dump of "
			       "frames, run: text2pcap %s frames.pcap",
			       file.s);
	return (struct text){ 0 };
}
