/* A port's packet socket. Opening it needs privileges and the RTNL lock; using it needs neither. */
#ifndef KERNEL_PACKET_H
#define KERNEL_PACKET_H

#include "wire/lldpdu.h"

#define PACKET_BATCH 8

struct packet_batch {
	size_t count;
	struct packet {
		struct bytes frame; /* as it was on the wire, VLAN tag included */
		bool outgoing;	    /* something else on this host sent it */
	} packet[PACKET_BATCH];
	/* One octet more than we accept, so that a longer frame is detected. */
	uint8_t buffer[PACKET_BATCH][ETHER_TAG_LEN + LLDP_RX_FRAME_MAX + 1];
};

/* Returns a descriptor that never blocks and can only ever receive LLDP, or a negative errno. */
int packet_open(uint32_t index);
/* Takes what is waiting, up to a batch. */
void packet_receive(int fd, struct packet_batch *batch);
unsigned packet_send(int fd, struct bytes frame);

#endif
