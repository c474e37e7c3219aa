/* Whether somebody may be logged in by the port. An idle login shows in no counter. */
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>

#include "kernel/fib.h"
#include "tools/selftest/selftest.h"

/* A bond that has another working member is not cut off. */
static bool is_cut_off(const struct tested_nic *nic, uint32_t index)
{
	const struct layer *layer = stack_layer(&nic->inventory->stack, index);

	return layer && layer->reach & EFFECT_CARRIER;
}

/* These addresses are reserved, so only a default route leads there. Nothing is sent to them. */
static bool has_preferred_default(const struct tested_nic *nic)
{
	static const char *const nowhere[] = { "192.0.0.8", "3fff::1" };
	struct fib_answer route = { 0 };

	for (size_t i = 0; !route.index && i < COUNT_OF(nowhere); i++) {
		struct prefix far = prefix_parse(nowhere[i]);

		route = fib_route(nic->device.sock, &(struct prefix){ far.family }, &far, 0);
	}
	return !route.multipath && is_cut_off(nic, route.index);
}

/* The kernel prints an address as words of 32 bits, and an IPv6 socket may have an IPv4 one. */
static struct prefix parse_address(const char *hex)
{
	static const uint8_t mapped[12] = { [10] = 0xff, 0xff };
	uint32_t word[4] = { 0 };
	size_t count = strlen(hex) / 8;
	size_t skip;

	for (size_t i = 0; i < count; i++)
		word[i] = (uint32_t)strtoul(text_of("%.8s", hex + 8 * i).s, NULL, 16);
	skip = count == 4 && memcmp(word, mapped, sizeof(mapped)) == 0 ? 3 : 0;
	return prefix_of((struct bytes){ (const uint8_t *)(word + skip), 4 * (count - skip) });
}

/* The lookup does not see into a VRF, so an address of the port counts too. */
static bool crosses_port(const struct tested_nic *nic, struct prefix near, struct prefix far)
{
	if (prefix_same_address(&near, &far))
		return false;
	for (size_t i = 0; i < nic->addresses.count; i++) {
		struct prefix own = address_prefix(&nic->addresses.address[i]);

		if (prefix_same_address(&own, &near) &&
		    is_cut_off(nic, nic->addresses.address[i].index))
			return true;
	}
	return is_cut_off(nic, fib_route(nic->device.sock, &near, &far, 0).index);
}

/* The far end of one of this table's connections through the port, or no address. */
static struct prefix find_connection(const struct tested_nic *nic, const char *path)
{
	FILE *table = fopen(path, "re");
	struct prefix found = { 0 };
	char line[256], near[33], far[33], state[3];

	while (table && !found.family && fgets(line, sizeof(line), table)) {
		if (sscanf(line, "%*s %32[0-9A-F]:%*s %32[0-9A-F]:%*s %2s", near, far, state) ==
			    3 &&
		    strtoul(state, NULL, 16) == TCP_ESTABLISHED &&
		    crosses_port(nic, parse_address(near), parse_address(far)))
			found = parse_address(far);
	}
	if (table)
		fclose(table);
	return found;
}

struct text login_objection(struct tested_nic *nic)
{
	struct prefix far;

	stack_reach(&nic->inventory->stack, &nic->device, &nic->memory.functions, true);
	if (has_preferred_default(nic))
		return text_of("it has the host's preferred default route, so the test could cut "
			       "the host off");
	far = find_connection(nic, "/proc/net/tcp");
	far = far.family ? far : find_connection(nic, "/proc/net/tcp6");
	return far.family ? text_of("it carries a TCP connection with %s, which may be a login",
				    describe_host(&far).s)
			  : text_of("%s", "");
}
