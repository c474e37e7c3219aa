/*
 * What the devices around a port had before a write to the port changed them: the MTUs of what
 * rests on it, its VLANs' maps, its functions' values, and its own DCBX mode. Each value is noted
 * once, and in a file too, before the write is made. A write of an item that is VIA_FORMER puts
 * them back.
 */
#ifndef KERNEL_FORMER_H
#define KERNEL_FORMER_H

#include <stddef.h>
#include <stdint.h>

#include "core/model/items.h"

struct former_value {
	uint32_t item;	 /* whose write changed it */
	uint32_t device; /* an interface's index, or the file_identity() of a function's folder */
	uint32_t mask, value;
};

/* Zeroed, it is empty and has no file. */
struct former {
	char *path;
	struct former_value *list;
	size_t count;
};

/* Takes up what an earlier dcbxd has noted in this file. */
void former_open(struct former *former, const char *path);
/* Keeps those bits of the value that are not kept yet. */
void former_note(struct former *former, struct former_value value);
/* Hands over each value that `undo` stands for, and forgets it unless that fails. Gives the first
 * error. */
unsigned former_restore(struct former *former, enum nic_item undo,
			unsigned (*put_back)(void *context, const struct former_value *value),
			void *context);
void former_clear(struct former *former);

#endif
