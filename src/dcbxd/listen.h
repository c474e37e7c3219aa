/* Creating the listening sockets, which is done before privileges are dropped. */
#ifndef DCBXD_LISTEN_H
#define DCBXD_LISTEN_H

#include "dcbxd/common/log.h"

/*
 * Any local user may connect. A dead daemon's socket is replaced, but never a live one's. Both
 * functions log a failure and return -1.
 */
int listen_on_path(const char *path, const struct log *log);
/* `address` must have passed the policy's check. */
int listen_on_address(const char *address, const struct log *log);

#endif
