#include "tools/probe/sample.h"

#include <stdio.h>

/*
 * While the far host answers quickly, it gets many more probes than a streak needs. That is judged
 * by the mean time for a probe, since heavy loss slows the pace for moments too.
 */
#define QUICK_TIME_EACH 30000
#define QUICK_TIME_SPARE 2000000
#define QUICK_PER_FLOW 32
#define QUICK_MIN 512
/* A loss can be placed only by many of its kind, so the first one prolongs the count. */
#define LOSSES_WANTED 64
#define PROLONGED 4
/* The routers may have so many times the far host's probes. */
#define HOP_LEAD 2
#define PROGRESS_EVERY 250000

static bool knows_enough(const struct lane *far, size_t flows, bool quick)
{
	size_t wanted = larger(QUICK_MIN, flows * QUICK_PER_FLOW);

	if (far->lost == 0)
		return far->streak >= (quick ? wanted : STREAK_NEEDED);
	if (far->lost >= LOSSES_WANTED)
		return !quick || far->tried >= wanted;
	return far->tried >= (quick ? PROLONGED * wanted : STREAK_NEEDED);
}

/* Each hop has a limit of its own, so the others are tried while one rests. */
static uint8_t next_ttl(struct trials *t)
{
	uint8_t next = TTL_FULL;

	for (uint8_t ttl = 1; ttl <= t->routers; ttl++) {
		const struct lane *lane = trials_lane(t, ttl);

		if (lane->due < trials_lane(t, next)->due && lane->tried < HOP_LEAD * t->far.tried)
			next = ttl;
	}
	return next;
}

static void tell_progress(const struct lane *far, bool quick, usec_t *told)
{
	if (prober_now() < *told + PROGRESS_EVERY)
		return;
	*told = prober_now();
	fprintf(stderr, "\r\033[Kcounting loss: %zu of %zu probes lost%s", far->lost, far->tried,
		quick ? "" : text_of("; answers are slow, and %d are needed", STREAK_NEEDED).s);
}

static void sample_next(struct trials *t, const struct probe *probes, size_t count)
{
	uint8_t ttl = next_ttl(t);
	size_t turn = trials_lane(t, ttl)->tried;
	struct probe probe = probes[turn % count];
	/* Only the same flow meets the same router, but any flow meets the far host. */
	size_t witness = ttl == TTL_FULL ? probes[turn / count % count].flow : probe.flow;

	probe.ttl = ttl;
	trials_sample(t, probe, (struct probe){ witness, probe.dscp, ttl });
}

void sample_loss(struct trials *t, const struct probe *probes, size_t count, bool show_progress)
{
	usec_t start = prober_now() + QUICK_TIME_SPARE;
	size_t tried_before = t->far.tried;
	usec_t told = 0;

	while (count > 0 && !*prober_stopped(t->prober)) {
		bool quick = prober_now() < start + (t->far.tried - tried_before) * QUICK_TIME_EACH;

		if (knows_enough(&t->far, count, quick))
			break;
		if (show_progress)
			tell_progress(&t->far, quick, &told);
		sample_next(t, probes, count);
	}
}
