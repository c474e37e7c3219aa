#include "kernel/packet.h"

#include <arpa/inet.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <linux/pkt_sched.h>
#include <sys/socket.h>
#include <unistd.h>

#define ADDRESSES_LEN (2 * (size_t)MAC_LEN)

static bool set_option(int fd, int level, int name, int value)
{
	return setsockopt(fd, level, name, &value, sizeof(value)) == 0;
}

/* The filter is locked, so that the engine cannot remove it and read the port's other traffic. */
static bool attach_filter(int fd)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 0x0180c200, 0, 8),
		BPF_STMT(BPF_LD | BPF_H | BPF_ABS, 4),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 0x000e, 0, 6),
		BPF_STMT(BPF_LD | BPF_H | BPF_ABS, 12),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, ETHER_TYPE_LLDP, 3, 0),
		/* The kernel has removed one tag; there may be a second. */
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, ETHER_TYPE_CTAG, 0, 3),
		BPF_STMT(BPF_LD | BPF_H | BPF_ABS, 16),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, ETHER_TYPE_LLDP, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, UINT32_MAX),
		BPF_STMT(BPF_RET | BPF_K, 0),
	};
	struct sock_fprog program;

	memset(&program, 0, sizeof(program));
	program.len = COUNT_OF(code);
	program.filter = code;
	return setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof(program)) == 0 &&
	       set_option(fd, SOL_SOCKET, SO_LOCK_FILTER, 1);
}

static bool join_group(int fd, uint32_t index)
{
	struct packet_mreq group = { (int)index, PACKET_MR_MULTICAST, MAC_LEN, { 0 } };

	memcpy(group.mr_address, &MAC_NEAREST_BRIDGE, MAC_LEN);
	return setsockopt(fd, SOL_PACKET, PACKET_ADD_MEMBERSHIP, &group, sizeof(group)) == 0;
}

int packet_open(uint32_t index)
{
	/* A socket bound to LLDP's EtherType would get nothing on a member of Open vSwitch. */
	struct sockaddr_ll address = { .sll_family = AF_PACKET,
				       .sll_protocol = htons(ETH_P_ALL),
				       .sll_ifindex = (int)index };
	/* Protocol 0 receives nothing until the filter is in place. */
	int fd = socket(AF_PACKET, SOCK_RAW | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	int error;

	if (fd < 0)
		return -errno;
	/* At any other priority, Intel's drivers tag or drop the frame once DCB is on. */
	set_option(fd, SOL_SOCKET, SO_PRIORITY, TC_PRIO_CONTROL);
	if (attach_filter(fd) && set_option(fd, SOL_PACKET, PACKET_AUXDATA, 1) &&
	    bind(fd, (struct sockaddr *)&address, sizeof(address)) == 0 && join_group(fd, index))
		return fd;
	error = errno;
	close(fd);
	return -error;
}

/*
 * The kernel strips a VLAN tag and reports it as auxiliary data. The frame was received
 * ETHER_TAG_LEN octets into the buffer, which leaves room to put the tag back.
 */
static struct bytes restore_tag(struct msghdr *header, uint8_t *buffer, size_t len)
{
	struct cmsghdr *control = CMSG_FIRSTHDR(header);
	struct writer tag = writer_into(buffer + ADDRESSES_LEN, ETHER_TAG_LEN);
	struct tpacket_auxdata aux = { 0 };

	if (control && control->cmsg_level == SOL_PACKET && control->cmsg_type == PACKET_AUXDATA)
		memcpy(&aux, CMSG_DATA(control), sizeof(aux));
	if (!(aux.tp_status & TP_STATUS_VLAN_VALID))
		return (struct bytes){ buffer + ETHER_TAG_LEN, len };
	memmove(buffer, buffer + ETHER_TAG_LEN, ADDRESSES_LEN);
	put_u16(&tag,
		aux.tp_status & TP_STATUS_VLAN_TPID_VALID ? aux.tp_vlan_tpid : ETHER_TYPE_CTAG);
	put_u16(&tag, aux.tp_vlan_tci);
	return (struct bytes){ buffer, len + ETHER_TAG_LEN };
}

void packet_receive(int fd, struct packet_batch *batch)
{
	struct {
		struct iovec data;
		struct sockaddr_ll from;
		_Alignas(
			struct cmsghdr) uint8_t control[CMSG_SPACE(sizeof(struct tpacket_auxdata))];
	} slots[PACKET_BATCH];
	struct mmsghdr headers[PACKET_BATCH];
	int count;

	for (size_t i = 0; i < PACKET_BATCH; i++) {
		slots[i].data =
			(struct iovec){ batch->buffer[i] + ETHER_TAG_LEN, LLDP_RX_FRAME_MAX + 1 };
		headers[i].msg_hdr = (struct msghdr){
			.msg_name = &slots[i].from,
			.msg_namelen = sizeof(slots[i].from),
			.msg_iov = &slots[i].data,
			.msg_iovlen = 1,
			.msg_control = slots[i].control,
			.msg_controllen = sizeof(slots[i].control),
		};
	}
	/* ENETDOWN is reported once when the port goes down. Reception resumes by itself. */
	count = recvmmsg(fd, headers, PACKET_BATCH, 0, NULL);
	batch->count = count > 0 ? (size_t)count : 0;
	for (size_t i = 0; i < batch->count; i++)
		batch->packet[i] = (struct packet){
			restore_tag(&headers[i].msg_hdr, batch->buffer[i], headers[i].msg_len),
			slots[i].from.sll_pkttype == PACKET_OUTGOING,
		};
}

unsigned packet_send(int fd, struct bytes frame)
{
	ssize_t sent = send(fd, frame.data, frame.len, 0);

	/* The error may be left over from an earlier link-down, so try once more. */
	if (sent < 0 && errno == ENETDOWN)
		sent = send(fd, frame.data, frame.len, 0);
	return sent < 0 ? (unsigned)errno : 0;
}
