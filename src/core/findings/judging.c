/* What several topics share: when a port may be judged, and the fixes that depend on its policy. */
#include "core/findings/findings.h"
#include "core/status/qos_path.h"
#include "core/status/status.h"

bool findings_at_rest(const struct port_view *port)
{
	return !port_in_transition(port) &&
	       !negotiation_has_reason(port->negotiation, REASON_WAITING) &&
	       !negotiation_has_reason(port->negotiation, REASON_UNACKNOWLEDGED) &&
	       (!port->self.parent || port->self.parent->told);
}

bool findings_judge_roce(const struct port_view *port)
{
	return findings_at_rest(port) && port_carries_roce(port);
}

bool findings_roce_held(const struct port_view *port)
{
	return reconcile_held_for_long(port->reconcile) & port->reconcile->verdict.differences &
		       items_of_roce() &&
	       !port->self.policy->observe;
}

bool finding_fix_by_releasing(struct finding *f)
{
	return finding_fix(
		f,
		"The writes that mend this are held; change-pending or bounces-stopped says why.");
}

bool finding_fix_by_profile(struct finding *f, const struct port_view *port, const char *otherwise)
{
	bool managed = policy_manages_roce(port->self.policy);

	if (endpoint_firmware_owned(&port->self))
		return finding_fix(f, "Turn the firmware's agent off first.");
	if (port->self.policy->observe)
		return finding_fix_by_writing(
			f, port,
			managed ? "Set 'observe = false'."
				: "Set 'profile = roce' and 'observe = false'.");
	if (managed && findings_roce_held(port))
		return finding_fix_by_releasing(f);
	return finding_fix(f, "%s", managed ? otherwise : "Set 'profile = roce'.");
}
