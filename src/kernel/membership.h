/* Whether a bond uses one of its members. No event tells of every change. */
#ifndef KERNEL_MEMBERSHIP_H
#define KERNEL_MEMBERSHIP_H

#include "core/model/nic_state.h"
#include "kernel/device.h"

/* Replaces `membership` and `standby`. */
void membership_read(const struct device *member, struct nic_state *state);

#endif
