/*
 * One message between the processes, taken by whichever of them it is meant for. The root process
 * makes real calls, so tests/fuzz/run gives this fuzzer a network namespace with one veth pair. The
 * policy selects only one end, and no message may get at the other.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "dcbxd/engine/links.h"
#include "dcbxd/privileged/nic_process.h"
#include "fuzz.h"
#include "util/alloc.h"

#define FORBIDDEN_INDEX (FUZZ_PORT_INDEX + 1)

/* A veth has no DCB, so it is given a reading that lets a write get as far as the kernel. */
static void attach_port(struct nic_process *np)
{
	struct attachment *attachment = allocate(sizeof(*attachment));

	*attachment = (struct attachment){ .nic = allocate(sizeof(struct attached_nic)),
					   .serial = 1,
					   .packet_fd = open("/dev/null", O_RDONLY) };
	if (watch_refresh(np, FUZZ_PORT_INDEX, &attachment->link))
		abort();
	attachment->nic->state = nic_blank();
	attachment->nic->state.settings.has = ITEM_BIT(ITEM_MTU) | ITEM_BIT(ITEM_PAUSE) |
					      ITEM_BIT(ITEM_RATES) | ITEM_BIT(ITEM_BUFFERS);
	attachment->state_name = state_store_name(np, &attachment->link);
	u64map_insert(&np->attachments, FUZZ_PORT_INDEX, attachment);
}

static void expect_other_end_untouched(struct nic_process *np)
{
	struct link_info link;

	if (u64map_find(&np->attachments, FORBIDDEN_INDEX) ||
	    watch_refresh(np, FORBIDDEN_INDEX, &link) || link.mtu != 1500)
		abort();
}

static void as_nic_process(const struct message *message)
{
	const struct options options = { .state_dir = "state", .persist_dir = "kept" };
	const _Atomic uint32_t wanted_write = message->ticket;
	struct policy_opener opener = { &options, -1, PTHREAD_MUTEX_INITIALIZER };
	struct nic_process np = { &options,
				  &opener,
				  &wanted_write,
				  .requests = netlink_open(NETLINK_ROUTE),
				  .events = netlink_open_events(),

				  .uevents = -1,
				  .mounts = -1,
				  .policy_timer = -1 };
	struct config_error error;
	int pair[2];

	if (!getenv("DCBXD_PRIVATE_NETWORK") || socketpair(AF_UNIX, SOCK_SEQPACKET, 0, pair) < 0 ||
	    !config_parse(&opener.config, "fuzz", bytes_of_string("port eth0 {}"), &error))
		abort();
	config_finish(&opener.config);
	np.channel = pair[0];
	attach_port(&np);
	nic_handle_request(&np, message);
	expect_other_end_untouched(&np);
	nic_process_clear(&np);
	config_clear(&opener.config);
	close(pair[0]);
	close(pair[1]);
}

static void as_engine(struct delivery *delivery)
{
	struct rig rig;

	rig_start(&rig);
	engine_take_message(&rig.engine, delivery);
	for (size_t i = 0; i < rig.engine.links.count; i++) {
		if (engine_port_at(&rig.engine, i))
			port_show(engine_port_at(&rig.engine, i)->port, clock_now());
	}
	rig_stop(&rig);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct delivery delivery = { .fd = NO_FD };

	if (message_decode((struct bytes){ data, size }, &delivery.message)) {
		if (delivery.message.type < MESSAGE_LINK)
			as_nic_process(&delivery.message);
		else
			as_engine(&delivery);
	}
	delivery_clear(&delivery);
	return 0;
}
