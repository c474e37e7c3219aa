/* The iproute2 command that makes an asset again. */
#ifndef KERNEL_IP_COMMAND_H
#define KERNEL_IP_COMMAND_H

#include "kernel/asset.h"

/* One line for any shell, without a newline; free() it. */
char *ip_command(const struct stack *stack, const struct asset *asset);

#endif
