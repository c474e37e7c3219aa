// SPDX-License-Identifier: MIT OR GPL-2.0
/* Counts every call that sets something, and logs it with the driver's answer. */
#include <linux/delay.h>

#include "realnic.h"

int count_call(struct net_device *dev, const char *what, int result)
{
	port_of(dev)->writes++;
	netdev_info(dev, "rig: %s = %d\n", what, result);
	return result;
}

/* A fake firmware calls this before each command that sets something, which may be slow or fail. */
int begin_command(struct rig_port *p)
{
	p->commands++;
	if (p->delay_ms)
		msleep(p->delay_ms);
	if (!p->fail_count)
		return 0;
	p->fail_count--;
	return -(int)p->fail_errno;
}

#define COUNTED(op, type) \
	static int counted_##op(struct net_device *dev, type value) \
	{ \
		return count_call(dev, #op, port_of(dev)->real_dcb->op(dev, value)); \
	}

COUNTED(ieee_setets, struct ieee_ets *)
COUNTED(ieee_setpfc, struct ieee_pfc *)
COUNTED(ieee_setapp, struct dcb_app *)
COUNTED(ieee_delapp, struct dcb_app *)
COUNTED(ieee_setmaxrate, struct ieee_maxrate *)
COUNTED(dcbnl_setbuffer, struct dcbnl_buffer *)

static u8 counted_setdcbx(struct net_device *dev, u8 mode)
{
	return count_call(dev, "setdcbx", port_of(dev)->real_dcb->setdcbx(dev, mode));
}

static int counted_set_pauseparam(struct net_device *dev, struct ethtool_pauseparam *pause)
{
	return count_call(dev, "pause", port_of(dev)->driver->ethtool->set_pauseparam(dev, pause));
}

static int counted_set_tunable(struct net_device *dev, const struct ethtool_tunable *tunable,
			       const void *data)
{
	return count_call(dev, "tunable",
			  port_of(dev)->driver->ethtool->set_tunable(dev, tunable, data));
}

#define INTERPOSE(ops, op) ((ops).op = (ops).op ? counted_##op : NULL)

void count_calls(struct rig_port *p)
{
	p->real_dcb = p->dev->dcbnl_ops;
	p->dcb = *p->real_dcb;
	p->dev->dcbnl_ops = &p->dcb;
	INTERPOSE(p->dcb, ieee_setets);
	INTERPOSE(p->dcb, ieee_setpfc);
	INTERPOSE(p->dcb, ieee_setapp);
	INTERPOSE(p->dcb, ieee_delapp);
	INTERPOSE(p->dcb, ieee_setmaxrate);
	INTERPOSE(p->dcb, dcbnl_setbuffer);
	INTERPOSE(p->dcb, setdcbx);
	INTERPOSE(p->ethtool, set_pauseparam);
	INTERPOSE(p->ethtool, set_tunable);
}
