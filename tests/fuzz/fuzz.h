/* What the libFuzzer targets share: a real engine with one port, and ways to exercise a port. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include "dcbxd/engine/engine.h"
#include "util/time.h"

#define FUZZ_PORT_INDEX 102

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

struct rig {
	struct options options;
	struct engine engine;
	int far_end; /* of the channel, and of the port's socket */
};

void rig_start(struct rig *rig);
void rig_start_from(struct rig *rig, struct bytes roster);
void rig_stop(struct rig *rig);

/* An mlx5 port or another, chosen by `variant`. `saved` may be NULL. */
struct port *port_start(const struct port_policy *policy, unsigned variant,
			const struct saved_state *saved);
/* Polls until `now` with a model NIC, and aborts if a frame or a deadline is impossible. */
void port_run(struct port *port, msec_t now);
/* Renders all that dcbctl would, and aborts if any of it is not printable. */
void port_show(const struct port *port, msec_t now);

#endif
