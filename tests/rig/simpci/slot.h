/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* What the files of simpci share. */
#ifndef SLOT_H
#define SLOT_H

#include <linux/etherdevice.h>
#include <linux/ethtool.h>
#include <linux/rtnetlink.h>

#include "simpci.h"

#define MAX_FUNCTIONS 2048
#define LINK_TEXT_SIZE 32
#define CONFIG_SIZE 512
/* Above each NIC are a switch's two ports and a root port. */
#define NBRIDGES 3

enum link_file {
	CURRENT_SPEED,
	MAX_SPEED,
	CURRENT_WIDTH,
	MAX_WIDTH,
	DEVICE_ID,
	CORRECTABLE,
	NONFATAL,
	FATAL,
	IOMMU_TYPE,
	NLINK_FILES
};

/* The data of a parent device. The RTNL lock guards the functions. */
struct slot {
	struct ida *numbers; /* It is NULL for a function, which borrows its port's number. */
	int number;
	unsigned int domain, bus, devfn;
	char link[NLINK_FILES][LINK_TEXT_SIZE];
	u8 config[CONFIG_SIZE];
	struct slot *below; /* the other end of a downstream port's link */
	struct list_head functions;
	unsigned int nfunctions;
};

struct function {
	struct list_head node;
	struct net_device *dev, *port;
	unsigned int index;
};

static inline struct slot *slot_of(const struct net_device *dev)
{
	return dev_get_platdata(dev->dev.parent);
}

/* slot.c */
int plug_function(struct function *f);
bool is_port(const struct net_device *dev);

/* files.c */
extern const struct attribute_group *port_groups[], *function_groups[], *bridge_groups[];
void train_link(struct slot *slot);

/* function.c */
struct function *new_function(struct net_device *port, unsigned int index);
void follow_port(struct function *f);

#endif
