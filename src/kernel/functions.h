/*
 * A port's SR-IOV functions, read and written as one: each setting is the value that they all
 * have, or MIXED. A few octets are kept of each, so that one can change without all being read. Of
 * a function in another network namespace only the RDMA device is within reach, and only while the
 * host shares it.
 */
#ifndef KERNEL_FUNCTIONS_H
#define KERNEL_FUNCTIONS_H

#include "kernel/device.h"
#include "kernel/former.h"

#define FUNCTION_SETTINGS 4

/* It starts zeroed; free() its array. */
struct functions {
	struct known_function {
		uint32_t identity; /* of its PCI device's folder */
		uint32_t index;	   /* 0 if it has no interface here */
		uint32_t number[FUNCTION_SETTINGS];
		uint8_t has; /* a bit for each of those */
		bool running, stale;
	} * function;
	size_t count;
};

/* Reads those that are new or stale, or else `all`, and adds what they have in common. */
void functions_read(struct device *port, bool all, struct functions *known,
		    struct nic_state *state);
/* Writes to each function that differs, and returns the first error. */
unsigned functions_write(struct device *port, const struct nic_write *write,
			 struct functions *known, struct former *former);
/* A function that has gone, or whose setting is out of reach by now, gives ENODEV. */
unsigned functions_put_back(struct device *port, const struct former_value *value,
			    struct functions *known);
/* Makes the function stale that a link event is about. */
void functions_note_link(struct functions *known, const struct link_info *link);
/* The same for the function whose folder has this file_identity(). False if there is none. */
bool functions_note_device(struct functions *known, uint32_t identity);

#endif
