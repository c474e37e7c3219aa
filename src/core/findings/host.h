/* Findings that belong to no existing port. The daemon has the facts, and these the words. */
#ifndef CORE_FINDINGS_HOST_H
#define CORE_FINDINGS_HOST_H

#include "core/findings/findings.h"

/* State that is older than this cannot be vouched for. */
#define STALL_TIME SECONDS(30)

/* How the policy's files differ from the policy that runs. */
enum staleness { STALE_NOT, STALE_EDITED, STALE_REFUSED, STALE_UNTIL_RESTART };

/*
 * Names are escaped here. `now_named` is NULL unless the interface is still there. A port is
 * `required` if the policy names it or counts it, so that `dcbctl clear` alone is no fix.
 */
struct finding finding_port_missing(const char *name, const char *now_named, bool required);
/* It is accepted unless the policy gives it a level, or the port left before it was `set_up`. */
struct finding finding_port_lent(const char *name, bool set_up);
struct finding finding_lent_with(const char *name, enum finding_id id);
struct finding finding_lent_without_carrier(const char *name);
struct finding finding_no_roce_port(const char *wanted);
/* `detail` is printable: the reader's complaint, or the key that needs a restart. */
struct finding finding_policy_stale(enum staleness stale, const char *detail);
struct finding finding_too_few_ports(const char *title, size_t present, uint32_t expected);
struct finding finding_never_matched(const char *title);
struct finding finding_port_unmanaged(const char *name, unsigned error);
struct finding finding_state_unsaved(const char *folder, unsigned error);
struct finding finding_agent_stalled(msec_t age);

#endif
