/*
 * Hosts under seeded trouble, with the gate's rules checked at every step. GATE_RUNS says how many
 * seeds are tried. A failure names its seed, and GATE_SEED then plays that one alone and aloud.
 */
#include <inttypes.h>
#include <stdio.h>

#include "support/unit.h"
#include "support/world.h"

static uint64_t setting(const char *name, uint64_t otherwise)
{
	const char *value = getenv(name);

	return value ? strtoull(value, NULL, 10) : otherwise;
}

TEST(the_rules_hold_at_every_step)
{
	struct coverage seen = { 0 };
	uint64_t first = setting("GATE_FIRST", 0);
	uint64_t runs = setting("GATE_RUNS", 500);

	if (getenv("GATE_SEED")) {
		setlinebuf(stdout);
		world_run(setting("GATE_SEED", 0), &seen, true);
		return;
	}
	for (uint64_t number = first; number < first + runs; number++)
		world_run(number, &seen, false);
	printf("%" PRIu64 " runs: %" PRIu64 " jobs, %" PRIu64 " writes (%" PRIu64
	       " under a job), %" PRIu64 " interruptions, %" PRIu64 " writes withdrawn, %" PRIu64
	       " kills during a write; of %" PRIu64 " ports that wrote, %" PRIu64
	       " were compared with the hardware at the end\n",
	       runs, seen.jobs, seen.writes, seen.written_under_job, seen.interruptions,
	       seen.withdrawn, seen.killed_in_write, seen.ports_written, seen.ports_compared);
	if (runs < 500)
		return;
	assert_true(seen.withdrawn && seen.killed_in_write && seen.held && seen.stopped);
	assert_true(seen.finished_under_hold && seen.routes_kept && seen.bond_waits &&
		    seen.refusals);
	assert_true(seen.held_for_job && seen.stopped_by_proviso && seen.last_members &&
		    seen.written_under_job);
	assert_true(seen.ports_compared * 10 >= seen.ports_written * 9);
}

/* Each of these seeds has found a fault that only one run in many thousands meets. */
TEST(the_rules_hold_in_rare_combinations)
{
	static const uint64_t seeds[] = { 7934,	 11151, 15288, 25722, 32425, 40725, 43052, 50485,
					  64004, 64158, 73935, 74436, 82449, 87160, 89687, 91078 };
	struct coverage seen = { 0 };

	for (size_t i = 0; i < COUNT_OF(seeds); i++)
		world_run(seeds[i], &seen, false);
	assert_true(seen.writes > 0);
}

RUN_TESTS(CASE(the_rules_hold_at_every_step), CASE(the_rules_hold_in_rare_combinations))
