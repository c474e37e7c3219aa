/*
 * The engine's seccomp allow-list: it can use the descriptors that it has or is handed, and little
 * else. It cannot open a file or a socket, start a program or a process, or map executable memory.
 */
#ifndef DCBXD_ENGINE_SANDBOX_H
#define DCBXD_ENGINE_SANDBOX_H

/* Returns 0 or an errno. Afterwards a system call that is not on the list fails with EPERM. */
unsigned sandbox_enter(void);

#endif
