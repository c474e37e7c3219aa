#include "core/findings/host.h"

#include "core/findings/judging.h"

static struct finding finding_of(enum finding_id id, struct text evidence)
{
	return (struct finding){ id, LEVEL_ERROR, evidence };
}

struct finding finding_port_departed(const char *name, enum departure how, bool required)
{
	static const char *const ways[] = {
		[DEPARTED_GONE] = "has disappeared",
		[DEPARTED_MOVED] = "has been moved to another network namespace",
		[DEPARTED_UNMATCHED] =
			"has been renamed or has left its bond, and no longer matches the policy",
	};
	struct finding f = finding_of(FINDING_PORT_MISSING,
				      text_of("The port %s %s.", text_escaped(name).s, ways[how]));

	finding_fix(&f, "%s. If it is meant to be gone, %s",
		    how == DEPARTED_GONE
			    ? "Look in the kernel's log for a failed NIC or an unloaded driver"
			    : "Put it back",
		    required ? "take it out of the policy's names and 'expect', and reload."
			     : "say so:");
	if (!required)
		finding_command(&f, "dcbctl reload");
	return f;
}

struct finding finding_too_few_ports(const char *title, size_t present, uint32_t expected)
{
	struct finding f = finding_of(FINDING_PORT_MISSING,
				      text_of("The section \"%s\" expects %u ports, but has %zu.",
					      text_escaped(title).s, expected, present));

	finding_fix(&f, "Find the others with lspci and in the kernel's log, or correct 'ports' in "
			"'expect'.");
	return f;
}

struct finding finding_never_matched(const char *title)
{
	struct finding f = finding_of(
		FINDING_PORT_MISSING,
		text_of("The policy names \"%s\", which matches no port.", text_escaped(title).s));

	f.severity = LEVEL_WARNING;
	finding_fix(
		&f,
		"Correct the name or the section's 'driver'. A glob takes only physical ports that "
		"can do DCB or RoCE. "
		"If only some hosts have such a port, give the section 'ignore = {port-missing}'.");
	return f;
}

struct finding finding_port_unmanaged(const char *name, unsigned error)
{
	struct finding f = finding_of(FINDING_PORT_UNMANAGED,
				      text_of("The port %s matches the policy, but its packet "
					      "socket cannot be opened: %s.",
					      text_escaped(name).s, strerror((int)error)));

	finding_fix(
		&f,
		"Remove that cause, such as a limit on open files. dcbxd tries again every 10 s.");
	return f;
}

struct finding finding_agent_stalled(msec_t age)
{
	struct finding f = finding_of(FINDING_AGENT_STALLED,
				      text_of("The NIC process has not answered for %u s, so "
					      "all that is shown is that old.",
					      (unsigned)(age / 1000)));

	finding_fix(&f, "A driver or another tool probably holds the kernel's network lock. Look "
			"for a hung task in the kernel's log.");
	return f;
}
