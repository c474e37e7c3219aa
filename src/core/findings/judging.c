#include "core/findings/judging.h"

#include <fnmatch.h>

#include "core/findings/qos_path.h"
#include "core/findings/status.h"

bool findings_at_rest(const struct port_view *port)
{
	return !port_in_transition(port) && !negotiation_awaits_priorities(port->negotiation) &&
	       !negotiation_has_reason(port->negotiation, REASON_UNACKNOWLEDGED) &&
	       (!port->self.parent || port->self.parent->told);
}

bool findings_judge_roce(const struct port_view *port)
{
	return findings_at_rest(port) && port_carries_roce(port);
}

/* A switch offers RoCE's entries on all its ports, so they alone do not make a RoCE port. */
bool findings_meant_for_roce(const struct port_view *port)
{
	const struct port_policy *policy = port->self.policy;

	return port_carries_roce(port) && (policy_manages_roce(policy) || policy->expect.given ||
					   nic_has_roce_device(port->self.nic));
}

bool findings_roce_held(const struct port_view *port)
{
	return decision_held(port->upkeep.decision) & port->upkeep.decision->differences &
		       items_of_roce() & ~ITEM_BIT(ITEM_ETS) &&
	       !port->self.policy->observe;
}

bool finding_before(struct finding *f, msec_t now, msec_t moment)
{
	if (now < moment)
		f->review_at = earlier(f->review_at, moment);
	return now < moment;
}

bool finding_matches(const char *globs, const char *name)
{
	for (globs += strspn(globs, " "); *globs; globs += strspn(globs, " ")) {
		size_t len = strcspn(globs, " ");

		if (fnmatch(text_of("%.*s", (int)len, globs).s, name, 0) == 0)
			return true;
		globs += len;
	}
	return false;
}

enum proof proof_says(enum proof proof, struct text *evidence, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	text_addv(evidence, format, args);
	va_end(args);
	return proof;
}

bool finding_fix(struct finding *finding, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	text_addv(&finding->fix, format, args);
	va_end(args);
	return true;
}

struct text finding_word(const char *name)
{
	return text_quoted(text_escaped(name).s);
}

bool finding_policy(struct finding *f, const struct port_view *port, const char *keys, ...)
{
	va_list args;

	f->line_kind = LINE_POLICY;
	f->line = text_of("port \"%s\" { ", policy_title(port->self.link->name).s);
	va_start(args, keys);
	text_addv(&f->line, keys, args);
	va_end(args);
	text_add(&f->line, " }");
	return true;
}

bool finding_command(struct finding *f, const char *format, ...)
{
	va_list args;

	f->line_kind = LINE_COMMAND;
	f->line.len = 0;
	va_start(args, format);
	text_addv(&f->line, format, args);
	va_end(args);
	return true;
}

bool finding_dcbctl(struct finding *f, const struct port_view *port, enum fix_line kind,
		    const char *command)
{
	finding_command(f, "dcbctl %s %s", command, finding_word(port->self.link->name).s);
	f->line_kind = kind;
	return true;
}

bool finding_accept(struct finding *f, const struct port_view *port)
{
	struct finding_set ignored = port->self.policy->treated[TREAT_IGNORE];

	finding_set_put(&ignored, f->id, true);
	return finding_policy(f, port, "ignore = %s", describe_finding_set(ignored).s);
}

bool finding_fix_by_releasing(struct finding *f, const struct port_view *port)
{
	if (hands_are_off(port->upkeep.hands))
		return finding_fix(f, "Writing is paused. This resumes it:") &&
		       finding_dcbctl(f, port, LINE_COMMAND, "resume");
	finding_fix(f,
		    "The writes that fix this are held. This makes them, and may bounce the link:");
	return finding_dcbctl(f, port, LINE_COMMAND, "apply");
}

/*
 * A fix must not tell the operator to bounce what may be the management port. False for any other
 * port.
 */
static bool fix_as_management(struct finding *f, const struct port_view *port)
{
	const struct dcb_values *offer = peer_known_values(port->peer);

	if (policy_manages_roce(port->self.policy) ||
	    !routes_have_own_default(&port->self.nic->routes))
		return false;
	if (!offer->pfc && !port->self.nic->values.pfc &&
	    !app_set_find(&offer->app, SELECTOR_UDP, ROCE_V2_PORT)) {
		finding_fix(f, "The port has a default route, and nothing says that it carries "
			       "RoCE. If it is for management, say so:");
		return finding_policy(f, port, "role = management  dcbx = false");
	}
	finding_fix(f, "The port has a default route, so it may be for management. This prints a "
		       "policy that allows for that:");
	finding_command(f, "dcbctl suggest");
	f->line_kind = LINE_LOOK;
	return true;
}

bool finding_fix_by_writing(struct finding *f, const struct port_view *port, const char *keys)
{
	if (fix_as_management(f, port))
		return true;
	if (port->self.policy->observe_forced && !*keys)
		return finding_fix(
			f, "Start dcbxd without --observe, so that it may write to the port.");
	finding_fix(f, "%s:",
		    port->self.policy->observe_forced
			    ? "Start dcbxd without --observe, and let it write to the port"
			    : "Let dcbxd write to the port, which may bounce the link");
	return finding_policy(f, port, "%s%sobserve = false", keys, *keys ? "  " : "");
}

bool finding_fix_by_profile(struct finding *f, const struct port_view *port)
{
	bool managed = policy_manages_roce(port->self.policy);

	if (endpoint_firmware_owned(&port->self))
		return finding_fix(f, "Turn the firmware's agent off first.");
	if (port->self.policy->observe)
		return finding_fix_by_writing(f, port, managed ? "" : "profile = roce");
	if (managed)
		return findings_roce_held(port) && finding_fix_by_releasing(f, port);
	if (fix_as_management(f, port))
		return true;
	finding_fix(f, "Let a profile set RoCE up:");
	return finding_policy(f, port, "profile = roce");
}

bool finding_fix_by_setting(struct finding *f, const struct port_view *port)
{
	return finding_fix_by_profile(f, port) ||
	       (finding_fix(f, "The policy asks for this already. See why it is not written:") &&
		finding_dcbctl(f, port, LINE_LOOK, "show"));
}

bool finding_turn_firmware_off(struct finding *f, const struct port_view *port)
{
	const struct driver *driver = port->self.driver;

	finding_fix(f, "This turns the firmware's agent off, %s:", driver->firmware_off_effect);
	return finding_command(f, "%s", describe_command(driver->firmware_off, port->self.link).s);
}
