#include "dcbxd/privileged/nic_process.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "dcbxd/common/privileges.h"
#include "kernel/clock.h"
#include "kernel/ethtool.h"
#include "kernel/hotplug.h"
#include "kernel/rdma_cm.h"

/* The delay before an interrupted netlink dump, or anything else that must wait, is retried. */
#define RETRY_MS 100
#define CLOSERS 32
#define DESCRIPTORS_RESERVED 1000

enum outcome { GO_ON, QUIT, FAILED };

static enum outcome take_request(struct nic_process *np)
{
	struct delivery request;
	unsigned error = channel_receive(np->channel, &request);
	bool quit;

	if (error) {
		log_line(&np->options->log, LEVEL_ERROR, "the engine %s; the NIC process exits",
			 error == EBADMSG ? "sent a bad request" : "has died");
		return FAILED;
	}
	quit = request.message.type == MESSAGE_QUIT;
	nic_handle_request(np, &request.message);
	delivery_clear(&request);
	return quit ? QUIT : GO_ON;
}

static int sooner(int timeout, int other)
{
	return timeout < 0 || (other >= 0 && other < timeout) ? other : timeout;
}

/* Does what events have left to do, and returns how long to wait for more, or -1. */
static int catch_up(struct nic_process *np)
{
	int timeout;

	if (np->rdma_settles_at && clock_now() >= np->rdma_settles_at)
		watch_rdma_settled(np);
	watch_catch_up(np);
	timeout = route_watch_catch_up(np);
	timeout = sooner(timeout, watch_ways(np));
	if (np->links_lost || np->addresses_changed || np->rdma_settles_at)
		return sooner(timeout, RETRY_MS);
	return timeout;
}

static enum outcome fail_to_wait(const struct nic_process *np)
{
	log_line(&np->options->log, LEVEL_ERROR, "the NIC process cannot wait for events: %s",
		 strerror(errno));
	return FAILED;
}

/*
 * Events are handled before each request, so that it is checked against its link's present state.
 */
static enum outcome serve(struct nic_process *np)
{
	enum { LINKS, ETHTOOL, ROUTES, UEVENTS, MOUNTS, POLICY, CHANNEL };
	struct pollfd fds[] = {
		[LINKS] = { nl_socket_get_fd(np->events), POLLIN },
		[ETHTOOL] = { np->ethtool_events ? nl_socket_get_fd(np->ethtool_events) : -1,
			      POLLIN },
		[ROUTES] = { -1, POLLIN },
		[UEVENTS] = { np->uevents, POLLIN },
		[MOUNTS] = { np->mounts, POLLPRI },
		[POLICY] = { np->policy_timer, POLLIN },
		[CHANNEL] = { np->channel, POLLIN },
	};
	enum outcome outcome = GO_ON;

	while (outcome == GO_ON) {
		int timeout = catch_up(np);
		int ready;

		if (np->inventory && np->inventory->events)
			fds[ROUTES].fd = nl_socket_get_fd(np->inventory->events);
		ready = poll(fds, COUNT_OF(fds), timeout);
		if (ready < 0 && errno != EINTR)
			return fail_to_wait(np);
		if (ready <= 0)
			continue;
		if (fds[LINKS].revents)
			watch_drain(np);
		if (fds[ETHTOOL].revents)
			watch_ethtool(np);
		if (fds[ROUTES].revents)
			inventory_follow(np->inventory);
		if (fds[UEVENTS].revents || fds[MOUNTS].revents)
			watch_hotplug(np);
		if (fds[POLICY].revents &&
		    policy_watch_check(&np->policy, np->options, np->policy_timer))
			nic_tell(np, (struct message){ .type = MESSAGE_POLICY_CHANGED });
		if (fds[CHANNEL].revents)
			outcome = take_request(np);
	}
	return outcome;
}

/* The engine handles these signals, but a terminal or a service manager sends them here too. */
static void ignore_signals(void)
{
	static const int signals[] = { SIGINT, SIGTERM, SIGHUP, SIGUSR2 };

	for (size_t i = 0; i < COUNT_OF(signals); i++)
		signal(signals[i], SIG_IGN);
}

static void *close_socket(void *attachment)
{
	close(((struct attachment *)attachment)->packet_fd);
	return NULL;
}

/*
 * A packet socket's last close sleeps for an RCU grace period, about 12 ms. Parallel closes share
 * one period.
 */
static void close_sockets(const struct nic_process *np)
{
	pthread_t threads[CLOSERS];

	for (size_t done = 0; done < np->attachments.count; done += CLOSERS) {
		size_t started = 0;

		while (started < CLOSERS && done + started < np->attachments.count &&
		       pthread_create(&threads[started], NULL, close_socket,
				      np->attachments.slot[done + started].value) == 0)
			started++;
		while (started > 0)
			pthread_join(threads[--started], NULL);
	}
}

/* Grows the descriptor table now: with a second thread, that waits for an RCU grace period. */
static void reserve_descriptors(int any_fd)
{
	int high = fcntl(any_fd, F_DUPFD_CLOEXEC, DESCRIPTORS_RESERVED);

	if (high >= 0)
		close(high);
}

void nic_process_clear(struct nic_process *np)
{
	close_sockets(np);
	for (size_t i = 0; i < np->attachments.count; i++)
		attachment_free(np->attachments.slot[i].value);
	u64map_clear(&np->attachments);
	watch_clear(np);
	nl_socket_free(np->requests);
	nl_socket_free(np->events);
	nl_socket_free(np->ethtool.sock);
	addresses_clear(&np->addresses);
	free(np->roster.parts);
	nl_socket_free(np->ethtool_events);
	inventory_close(np->inventory);
}

int nic_process_run(struct nic_process_start start)
{
	const struct options *options = start.options;
	struct policy_opener opener = { options, start.opener_channel, PTHREAD_MUTEX_INITIALIZER,
					start.config, start.policy.loaded };
	struct nic_process np = { .options = options,
				  .opener = &opener,
				  .wanted_write = start.wanted_write,
				  .channel = start.channel,
				  .policy = start.policy,
				  .links_lost = true,
				  .addresses_changed = true };
	enum outcome outcome = FAILED;
	pthread_t thread;

	/* malloc_trim() does not shrink a second thread's arena, where old policies would stay. */
	mallopt(M_ARENA_MAX, 1);
	ignore_signals();
	reserve_descriptors(np.channel);
	if (!become_nic_process(&options->log))
		return EXIT_FAILURE;
	np.ethtool_events = ethtool_open_events();
	np.ethtool = ethtool_open_requests();
	np.uevents = hotplug_open_uevents();
	np.mounts = hotplug_open_mounts();
	np.policy_timer = policy_watch_timer(options);
	np.had_rdma_cm = rdma_cm_available();
	np.requests = netlink_open(NETLINK_ROUTE);
	np.events = netlink_open_events();
	if (np.requests && np.events &&
	    !(errno = pthread_create(&thread, NULL, policy_opener_run, &opener))) {
		outcome = serve(&np);
		shutdown(opener.channel, SHUT_RDWR);
		pthread_join(thread, NULL);
	} else {
		log_line(&options->log, LEVEL_ERROR, "cannot start the NIC process: %s",
			 strerror(errno));
	}
	/* If the engine died, the socket stays, because a new dcbxd may own the path by now. */
	if (outcome == QUIT)
		unlink(options->socket_path);
	nic_process_clear(&np);
	config_clear(&opener.config);
	return outcome == QUIT ? EXIT_SUCCESS : EXIT_FAILURE;
}
