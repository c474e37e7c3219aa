/* The stand-ins, and finding their secrets in a text. */
#include <arpa/inet.h>
#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "core/model/describe.h"
#include "tools/support/mask.h"

#define IPV4_LEN 4
#define IPV6_LEN 16
/* Three pairs of digits are a time of day. */
#define OCTETS_PATTERN "[0-9a-f][0-9a-f]:[0-9a-f][0-9a-f]:[0-9a-f][0-9a-f]+(:[0-9a-f][0-9a-f])"

static struct text lowered(const char *text, size_t len)
{
	struct text lower = text_of("%.*s", (int)len, text);

	for (char *c = lower.s; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	return lower;
}

static const char *stand_in(json_t *known, const char *secret, struct text fresh)
{
	struct text key = lowered(secret, strlen(secret));

	if (!member(known, key.s))
		json_object_set_new_nocheck(known, key.s, json_string(fresh.s));
	return string_of(known, key.s);
}

const char *mask_name(struct mask *mask, const char *name)
{
	bool says_nothing = !name[strspn(name, " *?")];

	return stand_in(mask->names, name,
			says_nothing ? text_of("%s", name)
				     : text_of("name%zu", json_object_size(mask->names) + 1));
}

void mask_spare(struct mask *mask, const char *word)
{
	if (*word && strncmp(word, "enx", strlen("enx")) != 0)
		stand_in(mask->names, word, text_of("%s", word));
}

const char *mask_port_name(struct mask *mask, const char *name)
{
	static const char plain[] = "@(swp|eth|ethernet|et-|xe-|ge-|en[ops]|port|rail|@(gi|te|fo|"
				    "hu)?(*ethernet|*gige)|)[0-9]*([0-9/:.sfnp])";

	return strlen(name) < LINK_NAME_SIZE && strspn(name, "0123456789") <= 4 &&
			       fnmatch(plain, name, FNM_EXTMATCH | FNM_CASEFOLD) == 0
		       ? name
		       : mask_name(mask, name);
}

/* They are from the ranges for benchmarks and for documentation, or locally administered. */
static const char *address_for(struct mask *mask, const char *address, size_t len)
{
	size_t n = json_object_size(mask->addresses) + 1;
	struct text fresh =
		len == IPV4_LEN ? text_of("198.18.%zu.%zu", n >> 8 & UINT8_MAX, n & UINT8_MAX)
		: len == IPV6_LEN
			? text_of("3fff::%zx", n & UINT16_MAX)
			: text_of("02:dc:b0:00:%02zx:%02zx", n >> 8 & UINT8_MAX, n & UINT8_MAX);

	return stand_in(mask->addresses, address, fresh);
}

void mask_octets(struct mask *mask, uint8_t *address, size_t len)
{
	int family = len == IPV4_LEN ? AF_INET : AF_INET6;
	char text[INET6_ADDRSTRLEN];
	struct mac mac;

	if (len == MAC_LEN) {
		memcpy(mac.octet, address, len);
		parse_mac(address_for(mask, describe_mac(mac).s, len), &mac);
		memcpy(address, mac.octet, len);
	} else if (len == IPV4_LEN || len == IPV6_LEN) {
		inet_pton(family,
			  address_for(mask, inet_ntop(family, address, text, sizeof(text)), len),
			  address);
	} else {
		memset(address, 0, len);
	}
}

/* NULL unless the word is an address that says something. */
static const char *replace_address(struct mask *mask, const char *word)
{
	static const uint8_t unspecified[IPV6_LEN];
	uint8_t octets[IPV6_LEN] = { 0 };
	bool v4 = inet_pton(AF_INET, word, octets) == 1;

	if (!v4 && fnmatch(OCTETS_PATTERN, word, FNM_EXTMATCH) == 0)
		return address_for(mask, word, MAC_LEN);
	if ((!v4 && inet_pton(AF_INET6, word, octets) != 1) ||
	    memcmp(octets, unspecified, IPV6_LEN) == 0)
		return NULL;
	return address_for(mask, word, v4 ? IPV4_LEN : IPV6_LEN);
}

/* Each of these gives the stand-in for the longest secret that the text begins with, and its
 * length. */
static const char *leading_address(struct mask *mask, const char *text, size_t *len)
{
	for (*len = smaller(strspn(text, "0123456789abcdefABCDEF:."), TEXT_SIZE - 1); *len > 2;
	     --*len) {
		const char *replacement = isalnum((unsigned char)text[*len])
						  ? NULL
						  : replace_address(mask, lowered(text, *len).s);

		if (replacement)
			return replacement;
	}
	return NULL;
}

static const char *leading_name(const struct mask *mask, const char *text, size_t *len)
{
	const char *replacement = NULL;
	const char *name;
	json_t *value;

	*len = 0;
	json_object_foreach(mask->names, name, value) {
		size_t own = strlen(name);

		if (own > *len && strncasecmp(text, name, own) == 0 &&
		    !(isalnum((unsigned char)text[own]) && isalnum((unsigned char)name[own - 1]))) {
			replacement = json_string_value(value);
			*len = own;
		}
	}
	return replacement;
}

/* udev names some interfaces after their address. */
static const char *leading_interface(struct mask *mask, const char *text, size_t *len)
{
	*len = strlen("enx") + 2 * (size_t)MAC_LEN;
	if (strncmp(text, "enx", 3) != 0 ||
	    strspn(text + 3, "0123456789abcdef") != 2 * (size_t)MAC_LEN)
		return NULL;
	return mask_name(mask, lowered(text, *len).s);
}

json_t *mask_text(struct mask *mask, const char *text, bool names)
{
	char *masked;
	size_t len;
	FILE *out = open_text(&masked, &len);
	json_t *json;

	for (const char *at = text; *at;) {
		bool starts = at == text || !isalnum((unsigned char)at[-1]) ||
			      !isalnum((unsigned char)*at);
		size_t taken = 0;
		const char *replacement = starts ? leading_address(mask, at, &taken) : NULL;

		if (!replacement && starts)
			replacement = leading_interface(mask, at, &taken);
		if (!replacement && starts && names)
			replacement = leading_name(mask, at, &taken);
		fputs(replacement ? replacement : (char[]){ *at, '\0' }, out);
		at += replacement ? taken : 1;
	}
	fclose(out);
	json = json_string_nocheck(masked);
	free(masked);
	return json;
}
