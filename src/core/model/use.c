#include "core/model/use.h"

#include <stdlib.h>

#include "util/alloc.h"

/* Some drivers update their counters only once a second. */
#define SPAN_MIN 1500
/* Over a longer time, an average says little about the present. */
#define SPAN_MAX SECONDS(7)
/* The rest of a finding's evidence must still fit. */
#define DESCRIPTION_MAX 100

/* A user may have stayed until just before the next survey, so that interval is added. */
static void note_sign(struct use *use, msec_t now)
{
	use->idle_at = now + SURVEY_INTERVAL + IDLE_TIME;
}

static bool is_stale(const struct use *use, msec_t now)
{
	return !use->octets_at || now - use->octets_at > SPAN_MAX;
}

uint64_t use_octets_max(const struct use *use, msec_t now)
{
	msec_t span = is_stale(use, now) ? 0 : now - use->octets_at;

	return use->octets + BACKGROUND_OCTETS_PER_MS * later(span, SPAN_MIN);
}

void use_note_octets(struct use *use, uint64_t octets, msec_t now)
{
	bool stale = is_stale(use, now);
	bool grew = octets > use_octets_max(use, now);

	if (!grew && !stale && now < use->octets_at + SPAN_MIN)
		return;
	use->traffic = grew && !stale;
	use->unsure_until = grew && stale ? now + SPAN_MIN : 0;
	use->octets = octets;
	use->octets_at = later(now, 1);
	if (use->traffic)
		note_sign(use, now);
}

static void list_claimant(struct use *use, uint32_t pid)
{
	const struct user user = { pid, USER_PROCESS, "dcbctl run" };

	if (!use->users)
		use->users = allocate(sizeof(*use->users));
	for (size_t i = 0; i < smaller(use->users->count, USERS_LISTED); i++) {
		if (use->users->user[i].kind == USER_PROCESS && use->users->user[i].pid == pid)
			return;
	}
	if (use->users->count < USERS_LISTED)
		use->users->user[use->users->count] = user;
	use->users->count++;
}

void use_note_claim(struct use *use, uint32_t pid, bool ended, msec_t now)
{
	size_t place = 0;

	if (!use->claims)
		use->claims = allocate(sizeof(*use->claims));
	for (size_t i = 1; i < USERS_LISTED && use->claims->claim[place].pid != pid; i++) {
		if (use->claims->claim[i].pid == pid ||
		    use->claims->claim[i].until < use->claims->claim[place].until)
			place = i;
	}
	use->claims->claim[place].pid = pid;
	use->claims->claim[place].until = ended ? 0 : now + CLAIM_TIME;
	if (!ended && !use->users)
		list_claimant(use, pid);
	note_sign(use, now);
}

void use_note_survey(struct use *use, const struct survey *survey, msec_t now)
{
	free(use->users);
	use->users = survey->users.count ? copy_block(&survey->users, sizeof(survey->users)) : NULL;
	for (size_t i = 0; use->claims && i < USERS_LISTED; i++) {
		if (now < use->claims->claim[i].until)
			list_claimant(use, use->claims->claim[i].pid);
	}
	use->last_member = survey->last_member;
	use->surveyed_at = later(now, 1);
	use_note_octets(use, survey->octets, now);
	if (use->users)
		note_sign(use, now);
}

enum use_state use_state(const struct use *use, bool link_up, msec_t now)
{
	if (now < use->idle_at)
		return USE_BUSY;
	return link_up && now < use->unsure_until ? USE_UNSURE : USE_IDLE;
}

struct text describe_user(const struct user *user)
{
	struct text name = text_escaped(user->name);

	if (user->kind == USER_KERNEL)
		return text_of("module %s", name.s);
	if (user->kind == USER_UNKNOWN)
		return text_of("what dcbxd cannot see (%s)", name.s);
	if (!user->pid)
		return text_of("a process in another pid namespace");
	return text_of("%s (pid %u)", name.len ? name.s : "a process", user->pid);
}

struct text describe_use(const struct use *use)
{
	uint32_t count = use->users ? use->users->count : 0;
	struct text text = { 0 };
	uint32_t i = 0;

	for (; i < count && i < USERS_LISTED && text.len < DESCRIPTION_MAX; i++) {
		text_separate(&text, i + 1 < count ? ", " : " and ");
		text_add(&text, "%s", describe_user(&use->users->user[i]).s);
	}
	if (i < count)
		text_add(&text, " and %u more", count - i);
	return count || !use->traffic ? text : text_of("traffic of more than 1 Mbit/s");
}

void use_copy(struct use *to, const struct use *from)
{
	free(to->users);
	free(to->claims);
	*to = *from;
	to->claims = NULL;
	to->users = from->users ? copy_block(from->users, sizeof(*from->users)) : NULL;
}

void use_clear(struct use *use)
{
	use_copy(use, &(const struct use){ 0 });
}
