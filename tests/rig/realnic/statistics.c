// SPDX-License-Identifier: MIT OR GPL-2.0
/*
 * The counters of ethtool -S, under each driver's names. A real frame is counted on the priority
 * that the firmware was told to give it. Pauses and discards come from knobs.
 */
#include <linux/if_vlan.h>
#include <linux/ip.h>
#include <linux/ipv6.h>
#include <linux/udp.h>
#include <net/dsfield.h>

#include "realnic.h"

#define ROCE_PORT 4791

enum listing {
	ALWAYS,
	OF_ITS_QUEUE, /* a priority shows the count of the queue that it is on */
	WHERE_PAUSED, /* only for a priority with PFC, or for a link with global pause */
};

/* A name with %d is listed eight times. Any other counts for the whole link. */
struct statistic {
	const char *name;
	enum direction direction;
	size_t offset;
	enum listing listing;
};

#define COUNT(name, direction, field, ...) \
	{ \
		name, direction, offsetof(struct counts, field), __VA_ARGS__ \
	}
#define BOTH(before, after, field, ...) \
	COUNT(before "rx" after, RX, field, __VA_ARGS__), \
		COUNT(before "tx" after, TX, field, __VA_ARGS__)

static const struct statistic mlx5[] = {
	BOTH("", "_vport_rdma_unicast_packets", rdma_packets),
	BOTH("", "_vport_rdma_unicast_bytes", rdma_bytes),
	BOTH("", "_prio%d_bytes", bytes),
	BOTH("", "_prio%d_packets", packets),
	COUNT("rx_prio%d_discards", RX, discards),
	COUNT("rx_discards_phy", RX, discards),
	BOTH("", "_prio%d_pause", pauses, WHERE_PAUSED),
	BOTH("", "_prio%d_pause_duration", paused_us, WHERE_PAUSED),
	BOTH("", "_global_pause", pauses, WHERE_PAUSED),
	BOTH("", "_global_pause_duration", paused_us, WHERE_PAUSED),
	{},
};

static const struct statistic ice[] = {
	BOTH("link_xon_", ".nic", resumes),	   BOTH("link_xoff_", ".nic", pauses),
	COUNT("rx_dropped.nic", RX, discards),	   BOTH("", "_priority_%d_xon.nic", resumes),
	BOTH("", "_priority_%d_xoff.nic", pauses), {},
};

static const struct statistic bnxt[] = {
	BOTH("", "_pause_frames", pauses),
	BOTH("", "_pfc_ena_frames_pri%d", pauses),
	COUNT("rx_stat_discard", RX, discards),
	BOTH("", "_bytes_cos%d", queue_bytes),
	BOTH("", "_packets_cos%d", queue_packets),
	BOTH("pfc_pri%d_", "_duration_us", paused_us),
	COUNT("rx_discard_packets_cos%d", RX, queue_discards),
	BOTH("", "_bytes_pri%d", queue_bytes, OF_ITS_QUEUE),
	BOTH("", "_packets_pri%d", queue_packets, OF_ITS_QUEUE),
	{},
};

/* The queues' statistics are numbered by an id, which need not be the number of the class. */
static int queue_of(const struct rig_port *p, int priority)
{
	return (p->wire->hw.prio_tc[priority] + 4) % NPRIO;
}

struct marks {
	u8 pcp, dscp;
	bool ip, roce;
};

static struct marks marks_of(const struct sk_buff *skb)
{
	u8 head[VLAN_ETH_HLEN + sizeof(struct ipv6hdr) + sizeof(struct udphdr)] = {};
	const struct vlan_ethhdr *tagged = (void *)head;
	struct marks marks = {};
	const void *ip = head + ETH_HLEN;
	const struct udphdr *udp = NULL;
	__be16 type;

	skb_copy_bits(skb, 0, head, min_t(size_t, skb->len, sizeof(head)));
	type = tagged->h_vlan_proto;
	if (eth_type_vlan(type)) {
		marks.pcp = ntohs(tagged->h_vlan_TCI) >> VLAN_PRIO_SHIFT;
		type = tagged->h_vlan_encapsulated_proto;
		ip += VLAN_HLEN;
	}
	if (type == htons(ETH_P_IP)) {
		marks.dscp = ipv4_get_dsfield(ip) >> 2;
		if (((struct iphdr *)ip)->protocol == IPPROTO_UDP)
			udp = ip + sizeof(struct iphdr);
	} else if (type == htons(ETH_P_IPV6)) {
		marks.dscp = ipv6_get_dsfield(ip) >> 2;
		if (((struct ipv6hdr *)ip)->nexthdr == IPPROTO_UDP)
			udp = ip + sizeof(struct ipv6hdr);
	}
	marks.ip = type == htons(ETH_P_IP) || type == htons(ETH_P_IPV6);
	marks.roce = udp && udp->dest == htons(ROCE_PORT);
	return marks;
}

void count_frame(struct rig_port *p, enum direction direction, const struct sk_buff *skb)
{
	const struct hardware *hw = &p->wire->hw;
	struct counts *wire = &p->wire->counts[direction];
	struct marks marks;
	int priority;

	if (!p->driver)
		return;
	marks = marks_of(skb);
	priority = (hw->trust_dscp && marks.ip ? hw->dscp[marks.dscp] : marks.pcp) % NPRIO;
	wire->bytes[priority] += skb->len;
	wire->packets[priority]++;
	wire->queue_bytes[queue_of(p, priority)] += skb->len;
	wire->queue_packets[queue_of(p, priority)]++;
	wire->rdma_bytes[LINK] += marks.roce ? skb->len : 0;
	wire->rdma_packets[LINK] += marks.roce;
}

static bool is_paused(const struct hardware *hw, int column)
{
	return column == LINK ? !hw->pfc && hw->pause_rx : hw->pfc & BIT(column);
}

void count_knobs(struct rig_port *p)
{
	struct counts *rx = &p->counts[RX];
	u64 ms = jiffies_to_msecs(jiffies - p->counted_at);
	int column, priority = p->discard_priority % NPRIO;

	p->counted_at = jiffies;
	for (column = 0; column <= LINK; column++) {
		if (!is_paused(&p->hw, column))
			continue;
		rx->pauses[column] += ms * p->pause_rate / 1000;
		rx->resumes[column] += ms * p->resume_rate / 1000;
		rx->paused_us[column] += p->options & THOR ? 0 : ms * p->pause_us_rate / 1000;
	}
	rx->discards[priority] += p->discards;
	rx->discards[LINK] += p->discards;
	rx->queue_discards[queue_of(p, priority)] += p->discards;
	p->discards = 0;
	p->counts[TX].rdma_packets[LINK] += ms * p->looped / 1000;
}

/* Counts the statistics, and gives their names and values where there is room for them. */
static int list(struct net_device *dev, u8 *names, u64 *values)
{
	const struct rig_port *p = port_of(dev)->wire;
	const struct statistic *s = p->driver == &rig_mlx5  ? mlx5
				    : p->driver == &rig_ice ? ice
							    : bnxt;
	int count = 0, column;

	for (; s->name; s++) {
		const u64 *row = (void *)&p->counts[s->direction] + s->offset;
		bool each = strchr(s->name, '%');

		for (column = each ? 0 : LINK; column < (each ? NPRIO : LINK + 1); column++) {
			if (s->listing == WHERE_PAUSED && !is_paused(&p->hw, column))
				continue;
			if (names)
				snprintf(names + count * ETH_GSTRING_LEN, ETH_GSTRING_LEN, s->name,
					 column);
			if (values)
				values[count] = row[s->listing == OF_ITS_QUEUE ? queue_of(p, column)
									       : column];
			count++;
		}
	}
	return count;
}

static int get_count(struct net_device *dev, int set)
{
	const struct ethtool_ops *own = port_of(dev)->driver->ethtool;

	if (set == ETH_SS_STATS)
		return list(dev, NULL, NULL);
	return own->get_sset_count ? own->get_sset_count(dev, set) : -EOPNOTSUPP;
}

static void get_names(struct net_device *dev, u32 set, u8 *names)
{
	if (set == ETH_SS_STATS)
		list(dev, names, NULL);
	else
		port_of(dev)->driver->ethtool->get_strings(dev, set, names);
}

static void get_values(struct net_device *dev, struct ethtool_stats *stats, u64 *values)
{
	count_knobs(port_of(dev)->wire);
	list(dev, NULL, values);
}

void add_statistics(struct rig_port *p)
{
	if (!p->driver)
		return;
	p->counted_at = jiffies;
	p->ethtool.get_sset_count = get_count;
	p->ethtool.get_strings = get_names;
	p->ethtool.get_ethtool_stats = get_values;
}
