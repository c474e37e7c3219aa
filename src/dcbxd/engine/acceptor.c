#include "dcbxd/engine/acceptor.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

/* libevent's listener accepts until the backlog is empty, so a busy client could stall the loop. */
static void on_readable(evutil_socket_t listen_fd, short what, void *context)
{
	struct acceptor *acceptor = context;
	int fd = accept4(listen_fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);

	if (fd >= 0) {
		acceptor->take(acceptor->context, fd);
	} else if (errno != EAGAIN && errno != ECONNABORTED) {
		event_del(acceptor->readable);
		event_add(acceptor->resume, &(struct timeval){ 1, 0 });
	}
}

static void on_resume(evutil_socket_t fd, short what, void *acceptor)
{
	acceptor_open(acceptor);
}

void acceptor_init(struct acceptor *acceptor, struct event_base *base, int listen_fd,
		   void (*take)(void *context, int fd), void *context)
{
	*acceptor = (struct acceptor){ event_new(base, listen_fd, EV_READ | EV_PERSIST, on_readable,
						 acceptor),
				       evtimer_new(base, on_resume, acceptor), take, context };
}

void acceptor_open(struct acceptor *acceptor)
{
	event_add(acceptor->readable, NULL);
}

void acceptor_clear(struct acceptor *acceptor)
{
	int listen_fd = event_get_fd(acceptor->readable);

	event_free(acceptor->readable);
	event_free(acceptor->resume);
	close(listen_fd);
}
