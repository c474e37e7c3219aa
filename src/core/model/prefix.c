#include "core/model/prefix.h"

#include <arpa/inet.h>
#include <stdlib.h>

struct prefix prefix_of(struct bytes octets)
{
	struct prefix prefix = { 0 };

	if (octets.len != 4 && octets.len != sizeof(prefix.octet))
		return prefix;
	prefix.family = octets.len == 4 ? IANA_FAMILY_IPV4 : IANA_FAMILY_IPV6;
	prefix.length = prefix_bits(&prefix);
	memcpy(prefix.octet, octets.data, octets.len);
	return prefix;
}

struct prefix prefix_parse(const char *text)
{
	size_t len = strcspn(text, "/");
	bool v6 = strchr(text, ':');
	struct prefix prefix = { v6 ? IANA_FAMILY_IPV6 : IANA_FAMILY_IPV4 };
	char *end = NULL;
	unsigned long length = text[len] ? strtoul(text + len + 1, &end, 10) : prefix_bits(&prefix);

	if (inet_pton(v6 ? AF_INET6 : AF_INET, text_of("%.*s", (int)len, text).s, prefix.octet) !=
		    1 ||
	    length > prefix_bits(&prefix) || (end && (*end || end == text + len + 1)))
		return (struct prefix){ 0 };
	prefix.length = (uint8_t)length;
	return prefix;
}

unsigned prefix_common(const struct prefix *a, const struct prefix *b)
{
	for (unsigned i = 0; i < prefix_bits(a) / 8U; i++) {
		if (a->octet[i] != b->octet[i])
			return 8 * i + 7 - highest_bit(a->octet[i] ^ b->octet[i]);
	}
	return prefix_bits(a);
}

bool prefix_contains(const struct prefix *prefix, const struct prefix *address)
{
	return prefix->family && prefix->family == address->family &&
	       prefix_common(prefix, address) >= prefix->length;
}

bool prefix_same_address(const struct prefix *a, const struct prefix *b)
{
	return a->family == b->family && prefix_common(a, b) == prefix_bits(a);
}

struct prefix prefix_fill(const struct prefix *prefix, const uint8_t *filler)
{
	struct prefix address = { prefix->family, prefix_bits(prefix) };

	for (unsigned i = 0; i < address.length / 8U; i++) {
		unsigned fixed = prefix->length > 8 * i ? prefix->length - 8 * i : 0;
		unsigned open = fixed < 8 ? 0xffU >> fixed : 0;

		address.octet[i] = (uint8_t)((prefix->octet[i] & ~open) | (filler[i] & open));
	}
	return address;
}

bool prefix_is_self_assigned(const struct prefix *address)
{
	return prefix_is_ipv4(address) && address->octet[0] == 169 && address->octet[1] == 254;
}

bool prefix_is_routable(const struct prefix *address)
{
	uint8_t first = address->octet[0];

	if (prefix_is_ipv4(address))
		return first != 0 && first != IN_LOOPBACKNET && first < 224 &&
		       !prefix_is_self_assigned(address);
	return address->family && first != 0 && first < 0xfe;
}

struct text describe_host(const struct prefix *prefix)
{
	char text[INET6_ADDRSTRLEN] = "";

	if (prefix->family)
		inet_ntop(prefix_is_ipv4(prefix) ? AF_INET : AF_INET6, prefix->octet, text,
			  sizeof(text));
	return text_of("%s", text);
}

struct text describe_prefix(const struct prefix *prefix)
{
	struct text text = describe_host(prefix);

	if (prefix->family)
		text_add(&text, "/%u", prefix->length);
	return text;
}

struct text describe_network(const struct prefix *prefix)
{
	struct prefix network = prefix_fill(prefix, (const uint8_t[16]){ 0 });

	network.length = prefix->length;
	return describe_prefix(&network);
}
