/* systemd's readiness protocol, which is one datagram and needs no library. */
#ifndef DCBXD_COMMON_NOTIFY_H
#define DCBXD_COMMON_NOTIFY_H

/* -1 if no service manager is listening. */
int notify_open(void);
void notify(int fd, const char *state);

#endif
