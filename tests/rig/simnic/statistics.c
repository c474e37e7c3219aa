// SPDX-License-Identifier: MIT OR GPL-2.0
/* The counters of ethtool -S, under each driver's names. */
#include "simnic.h"

/* A name with %d is listed for each priority. Any other counts for the whole port. */
struct statistic {
	const char *name;
	size_t offset;
	bool accrued; /* The port has a count for each priority, and not one knob for all. */
};

#define ACCRUED(name, field) \
	{ \
		name, offsetof(struct port, field), true \
	}
#define KNOB(name, field) \
	{ \
		name, offsetof(struct port, field) \
	}
#define LIST(...) ((const struct statistic[]){ __VA_ARGS__, {} })

static const struct statistic *const statistics[NMODELS] = {
	[PLAIN] = LIST(ACCRUED("rx_prio%d_pause", pfc.indications),
		       ACCRUED("tx_prio%d_pause", pfc.requests),
		       KNOB("rx_prio%d_discards", discards)),
	[MLX5] =
		LIST(ACCRUED("rx_prio%d_pause", pfc.indications),
		     ACCRUED("tx_prio%d_pause", pfc.requests), KNOB("rx_prio%d_discards", discards),
		     ACCRUED("rx_prio%d_pause_duration", paused_us),
		     KNOB("rx_prio%d_buf_discard", buf_discards),
		     KNOB("rx_prio%d_cong_discard", cong_discards),
		     KNOB("rx_prio%d_marked", marked), KNOB("rx_crc_errors_phy", crc_errors_phy),
		     KNOB("rx_pcs_symbol_err_phy", symbol_errors),
		     KNOB("rx_corrected_bits_phy", corrected_bits)),
	[I40E] = LIST(ACCRUED("port.rx_priority_%d_xoff_rx", pfc.indications),
		      ACCRUED("port.tx_priority_%d_xoff_tx", pfc.requests)),
	[IXGBE] = LIST(ACCRUED("rx_pb_%d_pxoff", pfc.indications),
		       ACCRUED("tx_pb_%d_pxoff", pfc.requests)),
	[BNXT] = LIST(ACCRUED("rx_pfc_frames", pfc.indications),
		      ACCRUED("rx_pfc_ena_frames_pri%d", pfc.indications),
		      ACCRUED("tx_pfc_frames", pfc.requests),
		      ACCRUED("tx_pfc_ena_frames_pri%d", pfc.requests),
		      KNOB("rx_stat_discard", discards),
		      ACCRUED("pfc_pri%d_rx_duration_us", paused_us),
		      ACCRUED("pfc_pri%d_tx_duration_us", pausing_us),
		      KNOB("rx_bytes_pri%d", rx_bytes), KNOB("tx_bytes_pri%d", tx_bytes)),
	[IONIC] = LIST(ACCRUED("frames_rx_pripause", pfc.indications),
		       ACCRUED("frames_tx_pripause", pfc.requests),
		       ACCRUED("rx_pripause_%d_1us_count", paused_us),
		       ACCRUED("tx_pripause_%d_1us_count", pausing_us),
		       KNOB("frames_rx_pri_%d", rx_frames), KNOB("frames_tx_pri_%d", tx_frames)),
};

static int width(const struct statistic *s)
{
	return strchr(s->name, '%') ? NPRIO : 1;
}

static int count_real(const struct port *p)
{
	const struct statistic *s;
	int count = 0;

	for (s = statistics[p->model]; s && s->name; s++)
		count += width(s);
	return count;
}

static int count_filler(const struct port *p)
{
	return max((int)p->stat_names - count_real(p), 0);
}

static u64 value_of(const struct port *p, const struct statistic *s, int prio)
{
	const u64 *field = (const void *)p + s->offset;
	u64 sum = 0;
	int i;

	if (!s->accrued)
		return width(s) == 1 || p->pfc.pfc_en & BIT(prio) ? *field : 0;
	if (width(s) == NPRIO)
		return field[prio];
	for (i = 0; i < NPRIO; i++)
		sum += field[i];
	return sum;
}

int get_sset_count(struct net_device *dev, int set)
{
	const struct port *p = port_of(dev);

	return set == ETH_SS_STATS ? count_filler(p) + count_real(p) : -EOPNOTSUPP;
}

/* The filler comes first, so that a change in its size moves every real counter. */
void get_strings(struct net_device *dev, u32 set, u8 *out)
{
	struct port *p = port_of(dev);
	const struct statistic *s;
	int i;

	p->name_fetches++;
	for (i = 0; i < count_filler(p); i++)
		ethtool_sprintf(&out, "filler%d", i);
	for (s = statistics[p->model]; s && s->name; s++) {
		for (i = 0; i < width(s); i++)
			ethtool_sprintf(&out, s->name, i);
	}
}

void get_stats(struct net_device *dev, struct ethtool_stats *stats, u64 *out)
{
	struct port *p = port_of(dev);
	const struct statistic *s;
	int i;

	count_pauses(p);
	for (i = 0; i < count_filler(p); i++)
		*out++ = 0;
	for (s = statistics[p->model]; s && s->name; s++) {
		for (i = 0; i < width(s); i++)
			*out++ = value_of(p, s, i);
	}
}
