#include "fuzz.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tools/render/render.h"
#include "util/alloc.h"

static const struct link_info eth0 = { .index = FUZZ_PORT_INDEX,
				       .name = "eth0",
				       .driver = "mlx5_core",
				       .mac = { { 0, 0, 0x5e, 0, 0x53, 2 } },
				       .can_dcb = true,
				       .up = true,
				       .mtu = 1500 };

static void deliver(struct engine *engine, struct message message, int fd)
{
	struct delivery delivery;

	delivery.message = message;
	delivery.fd = fd;
	engine_take_message(engine, &delivery);
}

/* The policy opener never answers, so a reload fails; the policy has a fuzzer of its own. */
void rig_start_from(struct rig *rig, struct bytes roster)
{
	struct engine_start start = { .options = &rig->options,
				      .opener_channel = -1,
				      .notify_fd = -1,
				      .metrics_fd = -1,
				      .accounts.owner = getuid() };
	int pair[2];

	rig->options = (struct options){ .state_dir = "state", .persist_dir = "kept" };
	config_finish(&start.config);
	if (roster.len)
		start.roster = (struct bytes){ copy_block(roster.data, roster.len), roster.len };
	start.control_fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
	if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, pair) < 0)
		abort();
	start.channel = pair[0];
	rig->far_end = pair[1];
	if (!engine_init(&rig->engine, &start))
		abort();
	deliver(&rig->engine, (struct message){ MESSAGE_LINK, eth0.index, .link = eth0 }, NO_FD);
	deliver(&rig->engine,
		(struct message){ MESSAGE_ATTACHED, eth0.index, 1, .state = nic_blank() },
		dup(pair[0]));
}

void rig_start(struct rig *rig)
{
	rig_start_from(rig, (struct bytes){ 0 });
}

void rig_stop(struct rig *rig)
{
	close(rig->far_end);
	engine_finish(&rig->engine);
	close(rig->engine.outbox.channel);
}

static void expect_printable(const char *text)
{
	for (; *text; text++) {
		if (*text != '\n' && (*text < ' ' || *text > '~'))
			abort();
	}
}

static void on_event(void *context, const struct port_event *event)
{
	expect_printable(event->message);
}

struct port *port_start(const struct port_policy *policy, unsigned variant,
			const struct saved_state *saved)
{
	static const struct host_info host = { "host", "" };
	const struct driver *driver = driver_at(variant % 9);
	struct nic_state nic = nic_blank();
	struct link_info link = eth0;
	struct port *port;

	set_string(link.driver, sizeof(link.driver), driver ? driver->name : "plain");
	nic.ets_cap = nic.pfc_cap = variant & 0x10 ? 3 : 8;
	port = port_new(&(struct port_setup){ .link = &link,
					      .policy = policy,
					      .host = &host,
					      .nic = &nic,
					      .saved = saved,
					      .observer = { on_event } },
			1);
	port_run(port, 1);
	return port;
}

void port_run(struct port *port, msec_t now)
{
	struct port_actions actions;
	struct lldpdu pdu;

	do {
		port_poll(port, now, &actions);
		if (actions.frame_len &&
		    (lldpdu_decode((struct bytes){ actions.frame, actions.frame_len }, &pdu) !=
			     LLDP_OK ||
		     pdu.tlvs_discarded))
			abort();
		if (actions.read)
			port_set_nic(port, port_view(port).self.nic, false, now);
		else if (actions.write)
			port_write_as_forecast(port, true, now);
	} while (actions.read || actions.write);
	if (actions.deadline <= now)
		abort();
}

void port_show(const struct port *port, msec_t now)
{
	const struct port_view view = port_view(port);
	json_t *ports = json_pack("[o]", report_port(&view, now));
	json_t *peers = json_pack("[o]", report_peers(&view, now));
	char *text = NULL;
	size_t len = 0;
	struct page page = { .out = open_memstream(&text, &len) };

	render_summary(&page, ports);
	render_details(&page, ports);
	render_peers(&page, peers);
	json_dumpf(peers, page.out, 0);
	fclose(page.out);
	expect_printable(text);
	free(text);
	json_decref(ports);
	json_decref(peers);
}
