/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * Virtual NICs whose DCB code is the real driver's, compiled unchanged from the distribution's
 * kernel source. Only what lies under it is ours: a firmware that stores what it is told, a netdev,
 * and a cable to a far end. No frame is ever paused or scheduled.
 */
#ifndef REALNIC_H
#define REALNIC_H

#include <linux/etherdevice.h>
#include <linux/ethtool.h>
#include <linux/rtnetlink.h>
#include <net/dcbnl.h>

#include "../simpci/simpci.h"

#define NPRIO 8
#define NDSCP 64

/* What the firmware was told, in no driver's terms. Only a fake firmware writes it. */
struct hardware {
	u8 pfc, prio_tc[NPRIO], strict[NPRIO], share[NPRIO], group[NPRIO];
	u8 trust_dscp, dscp[NDSCP];
	u8 pause_rx, pause_tx, agent;
	u8 prio_buffer[NPRIO], lossless[NPRIO];
	u32 buffer[NPRIO], headroom[NPRIO], mbps[NPRIO];
	u16 storm_ms;
};

/* The words after the driver's name when a port is made. ../README.md says what each means. */
enum option {
	FIRMWARE_AGENT = BIT(0),
	SMALL = BIT(1),
	TRUST_DSCP = BIT(2),
	PASSIVE = BIT(3),
	THOR = BIT(4),
	CNP_QUEUE = BIT(5),
	GUEST_FUNCTION = BIT(6),
	LLDP_AGENT = BIT(7),
	MATE = BIT(8),
};

enum direction { RX, TX, NDIRECTIONS };

/* The column after the priorities is for what concerns the whole link. */
#define LINK NPRIO

struct counts {
	u64 bytes[NPRIO + 1], packets[NPRIO + 1], discards[NPRIO + 1];
	u64 queue_bytes[NPRIO + 1], queue_packets[NPRIO + 1], queue_discards[NPRIO + 1];
	u64 pauses[NPRIO + 1], resumes[NPRIO + 1], paused_us[NPRIO + 1];
	u64 rdma_bytes[NPRIO + 1], rdma_packets[NPRIO + 1];
};

/* A module's memory: the lower half, and the upper half of each page. */
#define MODULE_PAGES 0x12
#define MODULE_HALF 128

struct rig_port;

struct rig_driver {
	const char *name, *ethtool_name;
	size_t private_size;
	unsigned int max_mtu;
	const struct ethtool_ops *ethtool;
	int (*probe)(struct rig_port *p);
	/* The rest is optional. */
	void (*registered)(struct rig_port *p);
	void (*opened)(struct rig_port *p, bool open);
	void (*link_event)(struct rig_port *p, bool up);
	int (*change_mtu)(struct net_device *dev, int mtu);
};

struct rig_port {
	struct net_device *dev;
	struct rig_port *far;
	struct rig_port *wire, *mate; /* the function that has the hardware; a second one on it */
	const struct rig_driver *driver; /* NULL at the far end */
	unsigned int options;
	struct hardware hw;

	struct delayed_work retrain;
	struct work_struct link_work;
	bool open, stalled, laser, training, link_told;

	const struct dcbnl_rtnl_ops *real_dcb;
	struct dcbnl_rtnl_ops dcb;
	struct ethtool_ops ethtool;

	/* Knobs and counters under /sys/class/net/IF/sim/. */
	u32 writes, commands, flaps, drops, flap_ms, cable, delay_ms, fail_count, fail_errno;
	u32 speed, port_number, kernel, link_state, link_substate, module_reads;
	u32 pause_rate, resume_rate, pause_us_rate, discards, discard_priority, looped;
	unsigned long counted_at;
	struct counts counts[NDIRECTIONS];
	u8 module[(MODULE_PAGES + 1) * MODULE_HALF];
};

static inline struct rig_port *port_of(const struct net_device *dev)
{
	return dev->ml_priv;
}

/* host.c in each driver's folder */
extern const struct rig_driver rig_mlx5, rig_ice, rig_bnxt;

/* cable.c */
extern const struct net_device_ops rig_netdev_ops;
void init_cable(struct rig_port *p);
void update_carrier(struct rig_port *a);
void set_laser(struct rig_port *p, bool on);
void drop_link(struct rig_port *p);
void stall(struct rig_port *p, bool stalled);

/* count.c */
void count_calls(struct rig_port *p);
int count_call(struct net_device *dev, const char *what, int result);
int begin_command(struct rig_port *p);

/* statistics.c */
void count_frame(struct rig_port *p, enum direction direction, const struct sk_buff *skb);
void count_knobs(struct rig_port *p);
void add_statistics(struct rig_port *p);

/* ethtool.c, knobs.c */
void add_common_ethtool(struct rig_port *p);
extern const struct attribute_group rig_sim_group;

#endif
