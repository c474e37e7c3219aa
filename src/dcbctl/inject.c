/* `dcbctl inject`: sends a capture's LLDP frames on a link, and never its other frames. */
#include <errno.h>
#include <inttypes.h>
#include <linux/if_packet.h>
#include <linux/pkt_sched.h>
#include <net/if.h>
#include <sys/socket.h>
#include <unistd.h>

#include "dcbctl/cli.h"
#include "record/notes.h"
#include "tools/replay/capture_file.h"

/* The longest gap between frames. It lets each offer settle and be written. */
#define GAP_MAX SECONDS(1)

struct injection {
	int fd;
	bool realtime, skipping;
	struct mac skipped_station;
	msec_t time; /* in the capture, of the last frame sent */
	uint64_t sent, skipped;
};

static int open_link(const char *name)
{
	struct sockaddr_ll address = { .sll_family = AF_PACKET,
				       .sll_ifindex = (int)if_nametoindex(name) };
	int priority = TC_PRIO_CONTROL;
	int fd = address.sll_ifindex ? socket(AF_PACKET, SOCK_RAW | SOCK_CLOEXEC, 0) : -1;

	if (fd >= 0 && bind(fd, (struct sockaddr *)&address, sizeof(address)) < 0) {
		close(fd);
		return -1;
	}
	if (fd >= 0)
		setsockopt(fd, SOL_SOCKET, SO_PRIORITY, &priority, sizeof(priority));
	return fd;
}

/* In a file from `dcbctl capture`, the frames that the recording daemon sent are skipped. */
static bool is_to_send(struct injection *in, const struct captured *captured)
{
	struct cursor payload = cursor_over(captured->frame);
	struct ether_header header;

	if (!ether_decode(&payload, &header))
		return false;
	if (header.type == ETHER_TYPE_NOTE && captured->number == 1 && !in->skipping) {
		in->skipping = true;
		in->skipped_station = header.source;
	}
	return header.type == ETHER_TYPE_LLDP && !captured_lost_content(captured) &&
	       !(in->skipping && mac_compare(header.source, in->skipped_station) == 0);
}

static bool send_in_time(struct injection *in, const struct captured *captured)
{
	msec_t gap =
		in->sent ? earlier(captured->time - in->time, in->realtime ? NEVER : GAP_MAX) : 0;

	cli_pause(gap);
	in->time = captured->time;
	if (send(in->fd, captured->frame.data, captured->frame.len, 0) < 0)
		return false;
	in->sent++;
	return true;
}

static enum status play(struct cli *cli, struct injection *in, struct capture_file *file)
{
	struct text problem = { 0 };
	struct captured captured;

	while (capture_next(file, &captured, &problem)) {
		if (!is_to_send(in, &captured))
			in->skipped++;
		else if (!send_in_time(in, &captured))
			return cli_fail(STATUS_FAILED, "cannot send frame %" PRIu64 " on %s: %s",
					captured.number, text_escaped(cli->args[1]).s,
					strerror(errno));
	}
	if (cli->flag[FLAG_JSON])
		cli_print_new(json_pack("{sI sI}", "sent", (json_int_t)in->sent, "skipped",
					(json_int_t)in->skipped));
	else
		printf("Sent %" PRIu64 " LLDP frames, and skipped %" PRIu64 " other frames.\n",
		       in->sent, in->skipped);
	return problem.len
		       ? cli_fail(STATUS_FAILED, "%s: %s", text_escaped(cli->args[0]).s, problem.s)
		       : STATUS_DONE;
}

enum status run_inject(struct cli *cli)
{
	struct injection in = { .realtime = cli->flag[FLAG_REALTIME],
				.skipping = cli->flag[FLAG_AS] };
	struct text problem = { 0 };
	struct capture_file *file;
	enum status status = cli_station(cli, &in.skipped_station);

	if (status != STATUS_DONE)
		return status;
	file = capture_open(cli->args[0], &problem);
	if (!file)
		return cli_fail(STATUS_FAILED, "%s: %s", text_escaped(cli->args[0]).s, problem.s);
	in.fd = open_link(cli->args[1]);
	if (in.fd < 0) {
		status = cli_fail(
			STATUS_FAILED, "cannot send on %s: %s", text_escaped(cli->args[1]).s,
			errno == EPERM ? "sending frames needs CAP_NET_RAW" : strerror(errno));
	} else {
		status = play(cli, &in, file);
		close(in.fd);
	}
	capture_close(file);
	return status;
}
