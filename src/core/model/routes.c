#include "core/model/routes.h"

#include <arpa/inet.h>

#include "wire/lldpdu.h"

static const struct {
	const char *title;
	unsigned effects; /* those beside EFFECT_CLOSE that cost it */
	bool has_prefix;
} kinds[LOSS_COUNT] = {
	[LOSS_DEFAULT_ROUTE] = { "the default route" },
	[LOSS_NEXTHOP_DEFAULT] = { "the default route", EFFECT_CARRIER },
	[LOSS_ROUTE] = { "the route to", .has_prefix = true },
	[LOSS_NEXTHOP_ROUTE] = { "the route to", EFFECT_CARRIER, true },
	[LOSS_NEXTHOP] = { "the nexthop object", EFFECT_CARRIER },
	[LOSS_IPV6_ADDRESS] = { "the IPv6 address", .has_prefix = true },
	[LOSS_NEIGHBOR] = { "the permanent neighbour entry for", .has_prefix = true },
	[LOSS_FRAIL_NEIGHBOR] = { "the proxy or noarp neighbour entry for", EFFECT_CARRIER, true },
	[LOSS_HIDDEN] = { "any routes of a device in another network namespace", EFFECT_CARRIER },
	[LOSS_UNREAD] = { "routes that could not be read", EFFECT_CARRIER | EFFECT_NO_IPV6 },
};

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
	bool has_prefix = kinds[loss].has_prefix;

	text_add(text, "%s", kinds[loss].title);
	if (sample->family)
		text_add(text, "%s %s", has_prefix ? "" : " via", describe_route_address(sample).s);
	if (has_prefix && sample->prefix_length)
		text_add(text, "/%u", sample->prefix_length);
	if (sample->count > 1)
		text_add(text, " (and %u more)", sample->count - 1U);
}

static unsigned losses_of(const struct routes *routes, unsigned effects)
{
	unsigned losses = 0;

	for (enum loss loss = 0; loss < LOSS_COUNT; loss++) {
		if (routes->of[loss].count && effects & (EFFECT_CLOSE | kinds[loss].effects))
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
