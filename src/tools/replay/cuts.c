#include "tools/replay/cuts.h"

#include "tools/render/failure.h"

static const struct {
	const char *key, *noun, *hidden;
} kinds[CUT_COUNT] = {
	[CUT_LLDP] = { "lldp", "LLDP frame", "what the sender offers" },
	[CUT_PAUSE] = { "pause", "pause frame", "which priorities are paused" },
	[CUT_NOTE] = { "note", "recorded note", "what dcbxd knew of the port" },
	[CUT_ROCE] = { "roce", "RoCE packet", "the opcode that tells data from a CNP" },
	[CUT_UNKNOWN] = { "unknown", "frame", "whether RoCE is inside" },
};

uint64_t cuts_total(const struct cuts *cuts)
{
	uint64_t total = 0;

	for (enum cut cut = CUT_LLDP; cut < CUT_COUNT; cut++)
		total += cuts->frames[cut];
	return total;
}

json_t *cuts_report(const struct cuts *cuts)
{
	json_t *json = json_object();

	for (enum cut cut = CUT_LLDP; cut < CUT_COUNT; cut++)
		put(json, kinds[cut].key, json_integer((json_int_t)cuts->frames[cut]));
	return json;
}

void cuts_explain(const struct cuts *cuts)
{
	for (enum cut cut = CUT_LLDP; cut < CUT_COUNT; cut++) {
		if (cuts->frames[cut])
			cli_fail(STATUS_FAILED,
				 "the snap length has cut %ju %s%s, and hides %s; capture again "
				 "with 'tcpdump -s 0'",
				 (uintmax_t)cuts->frames[cut], kinds[cut].noun,
				 cuts->frames[cut] == 1 ? "" : "s", kinds[cut].hidden);
	}
}
