#include "core/findings/host.h"

#include "core/findings/judging.h"

static struct finding finding_of(enum finding_id id, struct text evidence)
{
	return (struct finding){ id, LEVEL_ERROR, evidence };
}

static struct text describe_absence(const char *name, const char *now_named)
{
	if (!now_named)
		return text_of("has disappeared");
	if (strcmp(name, now_named) == 0)
		return text_of("has left its bond or changed its driver, so its section no longer "
			       "matches it");
	return text_of("is now called %s, so its section no longer matches it",
		       text_escaped(now_named).s);
}

struct finding finding_port_missing(const char *name, const char *now_named, bool required)
{
	struct finding f =
		finding_of(FINDING_PORT_MISSING, text_of("The port %s %s.", text_escaped(name).s,
							 describe_absence(name, now_named).s));
	struct text clear = text_of("dcbctl clear %s", finding_word(name).s);

	finding_fix(&f, "%s. If it is meant to be gone, ",
		    now_named ? "Put it back"
			      : "Look in the kernel's log for a failed NIC or an unloaded driver");
	if (required) {
		finding_fix(&f,
			    "run '%s', take it out of the policy's names and 'expect', and reload.",
			    clear.s);
	} else {
		finding_fix(&f, "say so:");
		finding_command(&f, "%s", clear.s);
	}
	return f;
}

struct finding finding_port_lent(const char *name, bool set_up)
{
	struct finding f = finding_of(
		FINDING_PORT_LENT,
		text_of("The port %s is in another network namespace, such as a pod's. %s.",
			text_escaped(name).s,
			set_up ? "dcbxd cannot see the port there, and assumes that it is still "
				 "set up"
			       : "It was moved before dcbxd had checked it, so dcbxd does not know "
				 "that it is set up for RoCE"));

	f.severity = set_up ? LEVEL_WARNING : LEVEL_ERROR;
	f.accepted = set_up;
	finding_fix(&f, set_up ? "dcbxd manages the port again when it returns."
			       : "Bring the port back, and start such pods only after dcbxd.");
	return f;
}

struct finding finding_lent_with(const char *name, enum finding_id id)
{
	struct finding f = finding_of(
		id,
		text_of("The port %s had this finding when it moved to another network namespace.",
			text_escaped(name).s));

	finding_fix(&f, "Bring the port back to see more. If it has been repaired, say so:");
	finding_command(&f, "dcbctl clear %s", finding_word(name).s);
	return f;
}

struct finding finding_lent_without_carrier(const char *name)
{
	struct finding f = finding_of(
		FINDING_LINK_DOWN,
		text_of("The port %s is in another network namespace, and has no carrier.",
			text_escaped(name).s));

	finding_fix(&f, "Check the cable, the transceiver and the switch port.");
	return f;
}

struct finding finding_no_roce_port(const char *wanted)
{
	struct finding f =
		finding_of(FINDING_NO_ROCE_PORT, text_of("The policy sets up RoCE on \"%s\", but "
							 "this host has no port for RoCE at all.",
							 text_escaped(wanted).s));

	finding_fix(&f, "Find the NICs with lspci and in the kernel's log, or correct the policy's "
			"names. If only some hosts have such ports, give their sections "
			"'ignore = {port-missing}'.");
	return f;
}

struct finding finding_policy_stale(enum staleness stale, const char *detail)
{
	struct finding f = { FINDING_POLICY_STALE, LEVEL_WARNING };

	if (stale == STALE_REFUSED) {
		text_add(&f.evidence,
			 "The policy's files cannot be loaded, so the old policy runs: %s", detail);
		finding_fix(&f, "Correct them before dcbxd next starts, and then reload:");
	} else if (stale == STALE_EDITED) {
		text_add(&f.evidence,
			 "The policy's files differ from the policy that runs, and the "
			 "next start of dcbxd will apply them.");
		finding_fix(&f, "Undo the edit, or see what it does with 'dcbctl reload --dry-run' "
				"and load it:");
	} else {
		text_add(&f.evidence, "'%s' has changed, which a reload does not apply.", detail);
		finding_fix(&f, "Restart dcbxd.");
		return f;
	}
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
	finding_fix(&f, "Correct the name or the section's 'driver'. A glob matches only physical "
			"ports that can do DCB or RoCE. If only some hosts have such a port, give "
			"the section 'ignore = {port-missing}'.");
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

struct finding finding_state_unsaved(const char *folder, unsigned error)
{
	struct finding f = { FINDING_STATE_UNSAVED, LEVEL_WARNING };

	text_add(&f.evidence,
		 "dcbxd cannot write to %s: %s. After a restart or a reboot it may not know what "
		 "was agreed, or which faults it has seen.",
		 text_escaped(folder).s, strerror((int)error));
	finding_fix(&f,
		    "Make room in that folder, or make it writable. dcbxd tries again every 10 s.");
	return f;
}

struct finding finding_agent_stalled(msec_t age)
{
	struct finding f = finding_of(FINDING_AGENT_STALLED,
				      text_of("The NIC process has not answered for %u s, so "
					      "nothing that dcbctl shows is newer than that.",
					      (unsigned)(age / 1000)));

	finding_fix(&f, "A driver or another tool is probably stuck with the kernel's network "
			"lock. Look for a hung task in the kernel's log.");
	return f;
}
