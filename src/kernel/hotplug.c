#include "kernel/hotplug.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/netlink.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "kernel/files.h"

#define GROUP_KERNEL 1

int hotplug_open_uevents(void)
{
	struct sockaddr_nl address = { .nl_family = AF_NETLINK, .nl_groups = GROUP_KERNEL };
	int fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC,
			NETLINK_KOBJECT_UEVENT);

	if (fd >= 0 && bind(fd, (struct sockaddr *)&address, sizeof(address)) < 0) {
		close(fd);
		return -1;
	}
	return fd;
}

int hotplug_open_mounts(void)
{
	return open("/proc/self/mountinfo", O_RDONLY | O_CLOEXEC);
}

/* An event begins with "ACTION@PATH". It only triggers a new read, so a forged one is harmless. */
bool hotplug_next_rdma(int uevents, uint32_t *parent)
{
	char event[512];
	ssize_t len;

	*parent = 0;
	while ((len = recv(uevents, event, sizeof(event) - 1, 0)) > 0) {
		char *end;

		event[len] = '\0';
		end = strstr(event, "/infiniband/");
		if (end) {
			*end = '\0';
			*parent = file_identity(text_of("/sys%s", event + strcspn(event, "/")).s);
		}
		if (end || strstr(event, "@/module/rdma_cm"))
			return true;
	}
	return len < 0 && errno == ENOBUFS;
}
