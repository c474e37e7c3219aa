#include "dcbxd/listen.h"

#include <errno.h>
#include <libgen.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "config/config.h"
#include "kernel/files.h"
#include "util/alloc.h"

static bool someone_listens(const struct sockaddr_un *address)
{
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	bool alive = connect(fd, (const struct sockaddr *)address, sizeof(*address)) == 0 ||
		     errno == EAGAIN;

	close(fd);
	return alive;
}

/* Returns NULL, or the reason why the path cannot be used. */
static const char *make_way(const char *path, const struct sockaddr_un *address)
{
	char *copy = copy_string(path);
	unsigned error = make_directories(dirname(copy));
	struct stat status;

	free(copy);
	if (error)
		return strerror((int)error);
	if (lstat(path, &status) < 0)
		return NULL;
	if (!S_ISSOCK(status.st_mode))
		return "something that is not a socket is there";
	if (someone_listens(address))
		return "another dcbxd is already running there";
	return unlink(path) < 0 ? strerror(errno) : NULL;
}

static int bind_for_all(const struct sockaddr_un *address)
{
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	mode_t mask = umask(0111);
	bool ok = fd >= 0 && bind(fd, (const struct sockaddr *)address, sizeof(*address)) == 0 &&
		  listen(fd, SOMAXCONN) == 0;

	umask(mask);
	if (!ok && fd >= 0)
		close(fd);
	return ok ? fd : -1;
}

int listen_on_path(const char *path, const struct log *log)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	const char *problem = "a socket's path has 1 to 107 characters";
	int fd = -1;

	set_string(address.sun_path, sizeof(address.sun_path), path);
	if (*path && strlen(path) < sizeof(address.sun_path))
		problem = make_way(path, &address);
	if (!problem && (fd = bind_for_all(&address)) < 0)
		problem = strerror(errno);
	if (problem)
		log_line(log, LEVEL_ERROR, "cannot listen on %s: %s", text_escaped(path).s,
			 problem);
	return fd;
}

int listen_on_address(const char *text, const struct log *log)
{
	struct sockaddr_storage address;
	int on = 1;
	int fd = parse_listen_address(text, &address)
			 ? socket(address.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)
			 : -1;

	/* We start before the network is set up, so the address may not be there yet. */
	if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) == 0 &&
	    setsockopt(fd, IPPROTO_IP, IP_FREEBIND, &on, sizeof(on)) == 0 &&
	    bind(fd, (struct sockaddr *)&address, sizeof(address)) == 0 &&
	    listen(fd, SOMAXCONN) == 0)
		return fd;
	log_line(log, LEVEL_ERROR, "cannot serve metrics on %s: %s", text_escaped(text).s,
		 strerror(errno));
	if (fd >= 0)
		close(fd);
	return -1;
}
