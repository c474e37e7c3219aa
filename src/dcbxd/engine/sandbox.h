/*
 * The engine's seccomp allow-list: it can use the descriptors that it has or is handed, and little
 * else. It cannot open a file or a socket, start a program or a process, or map executable memory.
 */
#ifndef DCBXD_ENGINE_SANDBOX_H
#define DCBXD_ENGINE_SANDBOX_H

/* 0 or an errno. From then on any other system call fails with EPERM. */
unsigned sandbox_enter(void);

#endif
