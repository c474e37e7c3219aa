/* An IPv4 or IPv6 address with a prefix length. Zeroed, it is no address. */
#ifndef CORE_MODEL_PREFIX_H
#define CORE_MODEL_PREFIX_H

#include "util/bits.h"
#include "util/text.h"
#include "wire/ip.h"

struct prefix {
	uint8_t family; /* IANA's number */
	uint8_t length;
	uint8_t octet[16]; /* the bits beyond `length` may be set, as in an interface's address */
};

static inline bool prefix_is_ipv4(const struct prefix *prefix)
{
	return prefix->family == IANA_FAMILY_IPV4;
}

/* How long an address of its family is. */
static inline uint8_t prefix_bits(const struct prefix *prefix)
{
	return prefix_is_ipv4(prefix) ? 32 : 128;
}

/* One address, of 4 octets or of 16. Any other number of them gives no address. */
struct prefix prefix_of(struct bytes octets);
/* "192.0.2.1" or "2001:db8::/32". Anything else gives no address. */
struct prefix prefix_parse(const char *text);
/* How many leading bits the two addresses share, whatever their lengths. */
unsigned prefix_common(const struct prefix *a, const struct prefix *b);
/* Whether the address lies in the prefix. Its own length does not matter. */
bool prefix_contains(const struct prefix *prefix, const struct prefix *address);
bool prefix_same_address(const struct prefix *a, const struct prefix *b);
/* The address in `prefix` whose other bits are those of `filler`, which has 16 octets. */
struct prefix prefix_fill(const struct prefix *prefix, const uint8_t *filler);
/* Whether it is in 169.254.0.0/16, from which a host picks an address when DHCP fails. */
bool prefix_is_self_assigned(const struct prefix *address);
/* Whether another host can have this address beyond a router. */
bool prefix_is_routable(const struct prefix *address);

/* "192.0.2.1", "192.0.2.1/24" and "192.0.2.0/24". Each is empty for no address. */
struct text describe_host(const struct prefix *prefix);
struct text describe_prefix(const struct prefix *prefix);
struct text describe_network(const struct prefix *prefix);

#endif
