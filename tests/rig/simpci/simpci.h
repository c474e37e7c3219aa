/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * What a PCI bus would give the ports of simnic and realnic: a parent device that is named after
 * its address, and virtual functions. One module serves both, so that no two ports share an
 * address.
 */
#ifndef SIMPCI_H
#define SIMPCI_H

#include <linux/netdevice.h>

/* The far ends have addresses of their own, so that they do not shift those of the NICs. */
enum simpci_end { SIMPCI_NIC, SIMPCI_SWITCH, SIMPCI_ENDS };

/* Gives a port its parent before it is registered. The parent goes away with the port. */
int simpci_plug(struct net_device *dev, enum simpci_end end);

/* A caller needs this only for a port that it could not register. It is safe to call twice. */
void simpci_unplug(struct net_device *dev);

/* Sets what the parent's file `device` says. */
void simpci_set_id(struct net_device *dev, const char *id);

static inline const char *simpci_address(const struct net_device *dev)
{
	return dev_name(dev->dev.parent);
}

#endif
