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
							"the nexthop object", "the IPv6 address" };
	bool has_prefix = loss == LOSS_ROUTE || loss == LOSS_IPV6_ADDRESS;

	text_add(text, "%s", titles[loss]);
	if (sample->family)
		text_add(text, "%s %s", has_prefix ? "" : " via", describe_route_address(sample).s);
	if (has_prefix)
		text_add(text, "/%u", sample->prefix_length);
	if (sample->count > 1)
		text_add(text, " (and %u more)", sample->count - 1U);
}

static unsigned losses_of(const struct routes *routes, unsigned effects)
{
	unsigned losses = 0;

	for (enum loss loss = 0; loss < LOSS_COUNT; loss++) {
		if (routes->of[loss].count &&
		    effects & (EFFECT_CLOSE | (loss == LOSS_NEXTHOP ? EFFECT_CARRIER : 0)))
			losses |= BIT(loss);
	}
	return losses;
}

static bool ends_ipv6(const struct routes *routes, unsigned effects)
{
	return effects & EFFECT_NO_IPV6 && routes->ipv6_count > 0;
}

bool routes_cost(const struct routes *routes, unsigned effects)
{
	return losses_of(routes, effects) || ends_ipv6(routes, effects);
}

struct text describe_losses(const struct routes *routes, unsigned effects)
{
	unsigned losses = losses_of(routes, effects);
	struct text text =
		text_of("%s", ends_ipv6(routes, effects) ? "all IPv6 addresses and routes" : "");

	for (enum loss loss = 0; loss < LOSS_COUNT; loss++) {
		if (!(losses & BIT(loss)))
			continue;
		text_separate(&text, losses >> (loss + 1) ? ", " : " and ");
		add_sample(&text, loss, &routes->of[loss]);
	}
	return text;
}
