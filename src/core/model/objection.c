#include "core/model/objection.h"

#include "core/model/describe.h"
#include "core/model/ets.h"

struct text describe_objection(struct objection o)
{
	switch (o.kind) {
	case OBJECTION_RESERVED_CLASS:
		return text_of("it uses the reserved class %u", o.found);
	case OBJECTION_RESERVED_TSA:
		return text_of("it uses the reserved algorithm %u", o.found);
	case OBJECTION_TOTAL:
		return text_of("its shares total %u, not 100", o.found);
	case OBJECTION_NO_FREE_CLASS:
		return text_of("it uses class 15 and leaves no class free to stand for it");
	case OBJECTION_PEER_ERROR:
		return text_of("the peer itself sets CEE's Error bit on it");
	case OBJECTION_REPEATED:
		return text_of("the frame repeats its CEE sub-TLV or the control sub-TLV");
	case OBJECTION_UNSUPPORTED:
		return text_of("the driver does not report this feature");
	case OBJECTION_TSA:
		return text_of("the driver has no %s algorithm", tsa_name((uint8_t)o.found));
	case OBJECTION_CLASS_LIMIT:
		return text_of("it needs %u classes and the NIC has %u", o.found, o.limit);
	case OBJECTION_PFC_LIMIT:
		return text_of("it needs %u lossless classes and the NIC has %u", o.found, o.limit);
	case OBJECTION_REQUIRE:
		return text_of("it leaves priority %s lossy, against the policy's 'require'",
			       describe_priorities(o.found).s);
	case OBJECTION_ALLOW:
		return text_of("it pauses priority %s, outside the policy's 'allow'",
			       describe_priorities(o.found).s);
	case OBJECTION_ROCE_LOSSY:
		return text_of("it leaves RoCE on priority %u, which it does not make lossless",
			       o.found);
	case OBJECTION_ROCE_STARVED:
		return text_of("it leaves RoCE's priority %u no bandwidth", o.found);
	case OBJECTION_ROCE_CROWDED:
		return text_of(
			"it moves DSCP 0, and so all unmarked traffic, onto RoCE's priority %u",
			o.found);
	case OBJECTION_ROCE_AMONG_UNMARKED:
		return text_of("it puts RoCE on priority %u, where all unmarked traffic would be "
			       "paused with it",
			       o.found);
	case OBJECTION_ROCE_OUT_OF_REACH:
		return text_of("it puts RoCE on priority %u, and this NIC maps DSCPs only to 0-%u",
			       o.found, o.limit - 1U);
	case OBJECTION_SAME_MOVE:
		return text_of("the %s that goes with it is refused, and half of the offer would "
			       "break RoCE",
			       feature_title((enum feature)o.found));
	default:
		return text_of("nothing is wrong");
	}
}

struct objection ets_validate(struct ets_tables *ets)
{
	for_each_priority(p) {
		if (ets->prio_tc[p] >= CLASS_COUNT && ets->prio_tc[p] != CLASS_UNLIMITED)
			return objection(OBJECTION_RESERVED_CLASS, ets->prio_tc[p], 0);
	}
	for_each_class(tc) {
		if (ets->tc_tsa[tc] > TSA_ETS && ets->tc_tsa[tc] != TSA_VENDOR)
			return objection(OBJECTION_RESERVED_TSA, ets->tc_tsa[tc], 0);
	}
	if (ets_sharing_classes(ets) && ets_total(ets) != ETS_TOTAL)
		return objection(OBJECTION_TOTAL, ets_total(ets), 0);
	return objection(ets_resolve_unlimited(ets) ? OBJECTION_NONE : OBJECTION_NO_FREE_CLASS, 0,
			 0);
}

bool ets_is_plain(struct ets_tables ets)
{
	unsigned used = ets_used_classes(&ets);

	for_each_class(tc) {
		if (used & BIT(tc) && ets.tc_tsa[tc] != TSA_STRICT && ets.tc_tsa[tc] != TSA_ETS)
			return false;
	}
	return !ets_priorities_in(&ets, CLASS_UNLIMITED) && !objects(ets_validate(&ets));
}
