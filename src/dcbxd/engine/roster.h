/*
 * The ports that this host has had, and where each is now. A port stays listed until it is cleared
 * or the policy no longer takes it, so that its absence and its hardware faults outlive reloads,
 * restarts and reboots. A fault also waits for a port that has left the policy. A port is known by
 * its permanent address.
 */
#ifndef DCBXD_ENGINE_ROSTER_H
#define DCBXD_ENGINE_ROSTER_H

#include "config/config.h"
#include "dcbxd/engine/history.h"
#include "record/roster_file.h"

struct engine;
struct link;

enum presence {
	PORT_HERE,
	PORT_STRAYED, /* it is here, but has lost the name or the bond that gave it its purpose */
	PORT_LENT,    /* to another network namespace */
	PORT_GONE,
};

struct roster_entry {
	struct known_port known;
	enum presence presence;
	struct link *link; /* NULL if it is lent or gone */
	bool needed;	   /* its absence is a finding */
	bool served; /* it has been set up, so its name is not one that udev has yet to replace */
	bool sought; /* the NIC process has yet to say where it is */
	uint32_t namespace;
	uint64_t came_at, left_at; /* on the roster's own count; 0 is before this start */
};

struct roster {
	struct roster_entry **entry;
	size_t count;
	struct machine machine;
	uint64_t comings_and_goings;
	struct event *save_timer;
	uint64_t saved; /* the fingerprint of the file, or 0 if it could not be written */
	uint16_t save_error;
	msec_t sought_at;
	struct history history; /* of what befalls ports that do not run */
};

/* `file` is empty if there is none. */
void roster_init(struct engine *engine, struct bytes file, struct machine machine);
/* Changes are saved by themselves within moments. This does it now. */
void roster_save(struct engine *engine);
void roster_finish(struct engine *engine);

/* Whenever a link's facts have changed, in a dump too. Its port has not been told yet. */
void roster_note_link(struct engine *engine, struct link *link);
/* After the policy has been applied to that link. */
void roster_review_link(struct engine *engine, struct link *link);
/* After it has been applied to all of them. */
void roster_review_absent(struct engine *engine);
/* Before a port is freed because its link or the daemon goes away. */
void roster_keep_state(const struct link *link);
void roster_note_departure(struct engine *engine, struct link *link, bool moved);
void roster_note_faults(struct engine *engine, const struct link *link);
/* What an earlier port on this link's NIC had raised. */
struct faults roster_faults(const struct link *link);

/* Asks where all the absent ports are. */
void roster_seek_absent(struct engine *engine);
/* The same for those that are lent, unless it has just done so. Returns whether it has asked. */
bool roster_seek_lent(struct engine *engine);
void roster_take_whereabouts(struct engine *engine, struct bytes ports);
/* At each heartbeat. */
void roster_tend(struct engine *engine);

/* The entry as sections match on it. The query borrows from it. */
struct port_query roster_query(const struct engine *engine, const struct roster_entry *entry);
/* False if the policy does not take it. Otherwise policy_clear() the result. */
bool roster_policy(const struct engine *engine, const struct roster_entry *entry,
		   struct port_policy *policy);
/* It is lent, and was last seen without a carrier, longer ago than a link needs to come up. */
bool roster_is_dark(const struct roster_entry *entry);
/* The findings that stay raised for it until they are cleared. */
struct finding_set roster_standing(const struct roster_entry *entry);
/* Returns the findings that this has ended. It may remove entries, and move the last into a gap. */
struct finding_set roster_clear(struct engine *engine, struct roster_entry *entry);

#endif
