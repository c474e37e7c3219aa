/* Creating the listening sockets, which is done before privileges are dropped. */
#ifndef DCBXD_LISTEN_H
#define DCBXD_LISTEN_H

#include "dcbxd/common/log.h"

/* Open to every local user. Replaces a dead daemon's socket, never a live one's. -1 is logged. */
int listen_on_path(const char *path, const struct log *log);
/* For an address that the policy has checked. -1 is logged. */
int listen_on_address(const char *address, const struct log *log);

#endif
