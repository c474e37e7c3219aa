#include "core/protocol/finding_id.h"

#define FINDING_NAME(constant, name) [FINDING_##constant] = (name),

const char *finding_name(enum finding_id id)
{
	static const char *const names[FINDING_COUNT] = { [FINDING_DSCP_LOSSY] = "dscp-lossy",
							  [FINDING_PACKETS_LOSSY] = "packets-lossy",
							  FINDING_IDS(FINDING_NAME) };

	return names[id];
}

enum finding_id finding_named(const char *name)
{
	for_each_finding_id(id) {
		if (strcmp(finding_name(id), name) == 0)
			return id;
	}
	return FINDING_NONE;
}

struct text describe_finding_set(struct finding_set set)
{
	struct text list = { 0 };

	for_each_finding_id(id) {
		if (finding_set_has(&set, id))
			text_add(&list, "%s%s", list.len ? ", " : "", finding_name(id));
	}
	return text_of("{%s}", list.s);
}
