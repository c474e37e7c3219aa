/*
 * Who uses a port at this moment, as the kernel tells it, and what a write may demand of that. The
 * answer can be out of date by the time that a write reaches the head of the kernel's queue, so the
 * write carries a proviso, which the NIC process checks against a new survey just before it.
 */
#ifndef CORE_MODEL_SURVEY_H
#define CORE_MODEL_SURVEY_H

#include "core/model/routes.h"

#define USERS_LISTED 16

enum user_kind {
	USER_PROCESS, /* it has the RDMA device open; the pid is 0 and the name empty if hidden */
	USER_KERNEL,  /* the name is that of a module that has a connection */
	USER_UNKNOWN, /* the name says what cannot be seen, such as "function 3 in a guest" */
	USER_KIND_COUNT
};

struct user {
	uint32_t pid;
	uint8_t kind;
	char name[43]; /* a process chooses its own, so this is not trusted */
};

/* Each process and each module counts once. Only the first USERS_LISTED are kept. */
struct users {
	uint32_t count;
	struct user user[USERS_LISTED];
};

struct survey {
	uint64_t octets; /* all that the port has received and sent, RDMA and functions included */
	bool link_up;
	bool last_member; /* its bond sends traffic through it, and has no other member to use */
	struct users users;
};

/* Zeroed, it demands nothing. */
struct proviso {
	uint64_t octets_max; /* with `unused` */
	bool unused;	     /* the port has no user, and has carried no more than `octets_max` */
	bool unless_down;    /* `unused` is not demanded while the link is down */
	bool spares_bond;    /* the port is not its bond's last working member */
	uint8_t effects;     /* enum effect: these must cost no route or address */
};

static inline bool proviso_needs_survey(const struct proviso *proviso)
{
	return proviso->unused || proviso->spares_bond;
}

bool proviso_holds(const struct proviso *proviso, const struct survey *survey,
		   const struct routes *routes);

#endif
