/*
 * Which devices rest on which, kept up to date from link messages, and how far up what a write does
 * to a port reaches. A zeroed stack is empty.
 */
#ifndef KERNEL_STACK_H
#define KERNEL_STACK_H

#include "kernel/functions.h"

/* Beside the bits of enum effect: the device is the port, or sends its traffic through it. */
#define REACH_TRAFFIC BIT(7)

struct layer {
	uint32_t index, lower, master, mtu;
	struct interface_name name;
	struct mac mac;
	uint8_t from_lower, from_member; /* what reaches it from either */
	bool physical, open, carrier, no_arp, is_vrf;
	bool on_nic;	    /* it is a NIC, or has rested on one since the last stack_read() */
	bool hides;	    /* a device in another network namespace rests on it */
	bool hides_unknown; /* that may have changed */
	uint8_t reach;	    /* as of the last stack_reach() */
};

#define for_each_layer(layer, stack) \
	for (size_t at = 0; \
	     at < (stack)->layers.count && ((layer) = (stack)->layers.slot[at].value); at++)

struct stack {
	struct u64map layers; /* by index */
	bool any_hides;
};

/* NULL if there is no such device. */
static inline struct layer *stack_layer(const struct stack *stack, uint32_t index)
{
	return u64map_find(&stack->layers, index);
}

/* The index of the VRF that the device is or belongs to, or 0. */
static inline uint32_t stack_vrf(const struct stack *stack, uint32_t index)
{
	const struct layer *layer = stack_layer(stack, index);

	if (layer && !layer->is_vrf)
		layer = stack_layer(stack, layer->master);
	return layer && layer->is_vrf ? layer->index : 0;
}

/* Replaces all that is known. */
unsigned stack_read(struct stack *stack, struct nl_sock *sock);
/*
 * Takes an RTM_NEWLINK or RTM_DELLINK, and gives the device as it was and is. The index is 0 in
 * either if it did not exist then. False if the message is not about a device itself.
 */
bool stack_update(struct stack *stack, struct nlmsghdr *event, struct layer *was, struct layer *is);
/*
 * Sets every layer's `reach` for this port, and the `hides` of those on it. Its functions and
 * mates lose their carrier with it. Asking whether a bond or bridge has another member to live on
 * takes a call, so unless `carrier_matters` or something hides, it is taken to have none.
 */
void stack_reach(struct stack *stack, const struct device *port, const struct functions *functions,
		 bool carrier_matters);
/* Sets every layer's `reach` without any call, which is enough for REACH_TRAFFIC. */
void stack_trace(struct stack *stack, const struct device *port);
void stack_clear(struct stack *stack);

#endif
