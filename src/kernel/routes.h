/* Which of the inventory's assets each effect of a write to a port would delete. */
#ifndef KERNEL_ROUTES_H
#define KERNEL_ROUTES_H

#include "kernel/inventory.h"

typedef void asset_visitor(void *context, const struct stack *stack, const struct asset *asset);

/* Both go by the inventory as it is, so the caller makes it current. */
struct routes routes_count(struct inventory *inventory, const struct device *port,
			   const struct functions *functions);
/* Hands over each asset that would be lost to any of `effects`, as of the last routes_count(). */
void routes_visit(const struct inventory *inventory, unsigned effects, asset_visitor *visit,
		  void *context);

#endif
