/* Findings that belong to no existing port. The daemon has the facts, and these the words. */
#ifndef CORE_FINDINGS_HOST_H
#define CORE_FINDINGS_HOST_H

#include "core/findings/findings.h"

/* State that is older than this cannot be vouched for. */
#define STALL_TIME SECONDS(30)

enum departure { DEPARTED_GONE, DEPARTED_MOVED, DEPARTED_UNMATCHED };

/* Names are escaped here. A port is `required` if the policy names it or counts it. */
struct finding finding_port_departed(const char *name, enum departure how, bool required);
struct finding finding_too_few_ports(const char *title, size_t present, uint32_t expected);
struct finding finding_never_matched(const char *title);
struct finding finding_port_unmanaged(const char *name, unsigned error);
struct finding finding_agent_stalled(msec_t age);

#endif
