/* Talking to dcbxd. Each call prints what went wrong, and returns the status to exit with. */
#ifndef DCBCTL_CLIENT_H
#define DCBCTL_CLIENT_H

#include "dcbctl/cli.h"

struct connection {
	const char *path;
	FILE *stream;
	bool quiet;
	bool may_retry, dropped; /* dcbxd has had too many clients */
};

/* A request that names the command line's arguments as its ports. */
json_t *client_request(const char *command, char *const *ports, size_t count);
/* One exchange. Takes over `request`; after STATUS_DONE the caller owns `*reply`. */
enum status client_call(const struct cli *cli, json_t *request, json_t **reply);
/* Like client_call(), but does not print a failure. */
enum status client_try(const struct cli *cli, json_t *request, json_t **reply);

/* Whether something listens on the socket. */
bool client_finds_daemon(const struct cli *cli);
/* Sends a request without ever waiting, and does not learn whether it arrives. */
void client_tell(const struct cli *cli, json_t *request);
/* Sends a request whose later replies have no time limit. Always call client_close(). */
enum status client_subscribe(const struct cli *cli, json_t *request, struct connection *connection);
enum status client_next(struct connection *connection, json_t **reply);
void client_close(struct connection *connection);

#endif
