#include "core/nic/routes.h"

#include <arpa/inet.h>

#include "wire/lldpdu.h"

struct text describe_route_address(const struct route_sample *sample)
{
	char address[INET6_ADDRSTRLEN] = "";

	if (sample->family)
		inet_ntop(sample->family == IANA_FAMILY_IPV4 ? AF_INET : AF_INET6, sample->octet,
			  address, sizeof(address));
	return text_of("%s", address);
}

static void add_sample(struct text *text, enum loss loss, const struct route_sample *sample)
{
	static const char *const titles[LOSS_COUNT] = { "the default route", "the route to",
							"the IPv6 address" };

	text_add(text, "%s", titles[loss]);
	if (sample->family)
		text_add(text, "%s %s", loss == LOSS_DEFAULT_ROUTE ? " via" : "",
			 describe_route_address(sample).s);
	if (loss != LOSS_DEFAULT_ROUTE)
		text_add(text, "/%u", sample->prefix_length);
	if (sample->count > 1)
		text_add(text, " (and %u more)", sample->count - 1U);
}

struct text describe_routes(const struct routes *routes)
{
	struct text text = { 0 };

	for (enum loss loss = 0; loss < LOSS_COUNT; loss++) {
		bool last = loss == LOSS_COUNT - 1 || !routes->of[LOSS_COUNT - 1].count;

		if (!routes->of[loss].count)
			continue;
		text_separate(&text, last ? " and " : ", ");
		add_sample(&text, loss, &routes->of[loss]);
	}
	return text;
}
