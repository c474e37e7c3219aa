/*
 * Whether a port is in use, as the surveys and its counters have shown. A user, or more than
 * background traffic, is a sign of use, and a port is idle once it has shown none for IDLE_TIME.
 */
#ifndef CORE_MODEL_USE_H
#define CORE_MODEL_USE_H

#include "core/model/survey.h"
#include "util/time.h"

#define IDLE_TIME SECONDS(30)
/* How often a port is surveyed while a change waits. */
#define SURVEY_INTERVAL SECONDS(2)
/* How long the claim of `dcbctl run` lasts, and how often it is renewed. */
#define CLAIM_TIME SECONDS(15)
#define CLAIM_INTERVAL SECONDS(5)
/* 1 Mbit/s, received and sent together. */
#define BACKGROUND_OCTETS_PER_MS 125

enum use_state {
	USE_IDLE,
	USE_UNSURE, /* the port has had traffic at some time, and its rate is being measured */
	USE_BUSY,
};

/* Of more jobs than this, the latest to have spoken stand for all. */
struct claims {
	struct {
		uint32_t pid;
		msec_t until;
	} claim[USERS_LISTED];
};

/* Zeroed, the port has shown no sign. */
struct use {
	struct users *users;   /* of the last survey, and those with a claim; NULL for none */
	struct claims *claims; /* NULL until there has been one */
	bool traffic;	       /* the last two readings showed more than background traffic */
	bool last_member;
	msec_t surveyed_at; /* 0 for never */
	msec_t idle_at, unsure_until;
	uint64_t octets; /* the reading that the next one is compared with */
	msec_t octets_at;
};

void use_note_octets(struct use *use, uint64_t octets, msec_t now);
void use_note_survey(struct use *use, const struct survey *survey, msec_t now);
/* A job counts from its claim on, before it has opened a device. */
void use_note_claim(struct use *use, uint32_t pid, bool ended, msec_t now);
enum use_state use_state(const struct use *use, bool link_up, msec_t now);
/* The most that a reading at this moment could show without being a sign. */
uint64_t use_octets_max(const struct use *use, msec_t now);

static inline bool use_has_sign(const struct use *use)
{
	return use->users || use->traffic;
}

struct text describe_user(const struct user *user);
/* "python3 (pid 4711), module nvme_rdma and 3 more", printable and short. Empty for nobody. */
struct text describe_use(const struct use *use);

/* `to` must be zeroed, or hold a copy of its own. It gets the claimants as users. */
void use_copy(struct use *to, const struct use *from);
void use_clear(struct use *use);

#endif
