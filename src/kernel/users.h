/*
 * Who holds the RDMA devices whose traffic crosses a port: its own, its functions', its bond's,
 * those of the other functions on its wire, and soft ones on anything above it. Queue pairs are
 * never listed, since the kernel would ask the firmware about each. Any doubt ends in a user of the
 * unknown kind, and never in silence.
 */
#ifndef KERNEL_USERS_H
#define KERNEL_USERS_H

#include "core/model/survey.h"
#include "kernel/device.h"

void users_find(struct device *port, struct users *users);

#endif
