/* Frames into a port. The input is an octet of set-up, then frames, each after a delay and a
 * length. */
#include <stdlib.h>

#include "fuzz.h"
#include "util/alloc.h"

#define LINK_TOGGLE 0xff

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct cursor input = cursor_over((struct bytes){ data, size });
	struct port_policy policy = policy_default();
	uint8_t variant = take_u8(&input);
	struct port *port;
	msec_t now = 1;

	policy.peer_grace = variant & 0x20 ? 0 : GRACE_FOREVER;
	policy.disruptive = variant & 0x40 ? DISRUPTIVE_HOLD : DISRUPTIVE_ALLOW;
	policy.ets_follow_config = variant & 0x80;
	port = port_start(&policy, variant, NULL);
	while (input.left > 0) {
		uint8_t delay = take_u8(&input);
		struct bytes frame = take_bytes(&input, take_u16(&input));
		/* In a block of its own, so that ASan sees a read past its end. */
		uint8_t *copy = memcpy(allocate(frame.len), frame.data, frame.len);
		struct link_info link = *port_link(port);

		now += (msec_t)delay * delay * 2;
		link.up ^= delay == LINK_TOGGLE;
		port_set_link(port, &link, now);
		port_receive(port, (struct bytes){ copy, frame.len }, now);
		port_run(port, now);
		free(copy);
	}
	port_show(port, now);
	port_free(port);
	return 0;
}
