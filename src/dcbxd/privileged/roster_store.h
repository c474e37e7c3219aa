/* Where the file that lists the host's ports is, and its I/O. Only the engine parses it. */
#ifndef DCBXD_PRIVILEGED_ROSTER_STORE_H
#define DCBXD_PRIVILEGED_ROSTER_STORE_H

#include "dcbxd/common/options.h"
#include "dcbxd/ipc/message.h"
#include "record/roster_file.h"

/* Zeroed, it is ready for use. */
struct roster_store {
	uint8_t *parts; /* of the file that is arriving */
	size_t len;
	uint16_t error; /* of the last write, which was logged */
};

struct machine roster_store_machine(void);
/* Empty if there is none that can be used. free() the data. */
struct bytes roster_store_load(const struct options *options);
/* Does what a MESSAGE_ROSTER or a MESSAGE_ROSTER_ASIDE asks. False if the file was not written. */
bool roster_store_serve(struct roster_store *store, const struct options *options,
			const struct message *request);

#endif
