/* Findings about the link and what is at its other end. */
#include "core/dcb/describe.h"
#include "core/findings/findings.h"
#include "core/status/status.h"

static bool link_down(const struct port_view *port, msec_t now, struct finding *f)
{
	if (port->self.link->up || port_bouncing(port))
		return false;
	text_add(&f->evidence, "The link has no carrier.");
	return finding_fix(f, "Check the cable and the switch port, and run 'ip link set %s up'.",
			   text_escaped(port->self.link->name).s);
}

static bool hears_nobody(const struct port_view *port)
{
	return port->self.link->up && port->neighbors->count == 0 && !port->self.parent &&
	       !endpoint_firmware_owned(&port->self);
}

static bool nothing_received(const struct port_view *port, msec_t now, struct finding *f)
{
	if (!hears_nobody(port) || port->symptoms->last_discard != LLDP_OK ||
	    now < port_heard_by(port) || negotiation_has_reason(port->negotiation, REASON_SILENT))
		return false;
	text_add(&f->evidence, "No LLDP frame arrives; %u sent, %u received so far.",
		 port->neighbors->stats.frames_out, port->neighbors->stats.frames_in);
	finding_fix(f, "Turn on LLDP and DCBX at the switch port.");
	if (port->self.driver->firmware_off)
		finding_fix(f, " If they are on, the NIC's firmware may be taking the frames: %s",
			    describe_command(port->self.driver->firmware_off, port->self.link).s);
	return true;
}

static bool frames_discarded(const struct port_view *port, msec_t now, struct finding *f)
{
	if (!hears_nobody(port) || port->symptoms->last_discard == LLDP_OK)
		return false;
	text_add(&f->evidence, "Frames arrive but are discarded, %u of %u; the last because %s.",
		 port->neighbors->stats.frames_discarded, port->neighbors->stats.frames_in,
		 lldp_verdict_text(port->symptoms->last_discard));
	return finding_fix(f, "Save them with 'dcbctl capture %s -w FILE' for the switch's vendor.",
			   text_escaped(port->self.link->name).s);
}

/* The dialect of a neighbour that speaks DCBX, but none that we can or may use. */
static const char *foreign_dialect(const struct port_view *port)
{
	struct lldpdu pdu;

	if (port->peer->dialect != DIALECT_AUTO || port->peer->several)
		return NULL;
	if (port->peer->speaks_dcbx)
		return port->peer->cee ? "IEEE" : "CEE";
	for_each_neighbor(n, port->neighbors) {
		neighbor_decode(n, &pdu);
		if (lldpdu_has(&pdu, TLV_CIN))
			return "CIN";
	}
	return NULL;
}

static bool dialect_mismatch(const struct port_view *port, msec_t now, struct finding *f)
{
	const char *theirs = foreign_dialect(port);

	if (!theirs)
		return false;
	text_add(&f->evidence, "The peer speaks only the %s dialect of DCBX", theirs);
	if (!port->peer->speaks_dcbx) {
		text_add(&f->evidence, ", which is obsolete and cannot describe RoCE.");
		return finding_fix(f, "Set the switch port to IEEE DCBX.");
	}
	text_add(&f->evidence, ", and the policy forces %s.",
		 dialect_name(port->self.policy->dialect));
	return finding_fix(f, "Set 'dialect = auto'.");
}

static bool cee_unacknowledged(const struct port_view *port, msec_t now, struct finding *f)
{
	if (!negotiation_has_reason(port->negotiation, REASON_UNACKNOWLEDGED) ||
	    now < port->neighbors->changed_at + START_WAIT)
		return false;
	text_add(&f->evidence,
		 "The peer acknowledges CEE sequence number %u, not our %u, so its offer is not "
		 "acted on.",
		 port->cee->my_ack_no, port->cee->seq_no);
	return finding_fix(
		f, "Check that the switch receives our LLDP frames and runs CEE version 0.");
}

static bool peer_without_dcbx(const struct port_view *port, msec_t now, struct finding *f)
{
	if (!port->self.link->up || port->neighbors->count == 0 || port_dialect(port) ||
	    port->self.parent || port->peer->several || foreign_dialect(port))
		return false;
	text_add(&f->evidence, "%s speaks LLDP but not DCBX, so its settings cannot be checked.",
		 describe_neighbor(&port->neighbors->list[0]).s);
	return finding_fix(f, "Turn on the DCBX TLVs at the switch port, or set the same values by "
			      "hand at both ends.");
}

/* Lists the features with a reason. False if there is none. */
static bool list_in_grace(const struct port_view *port, enum reason reason, struct text *text)
{
	for_each_feature(f) {
		if (port->negotiation->feature[f].reason == reason)
			text_add(text, "%s%s", text->len ? ", " : "", feature_title(f));
	}
	return text->len > 0;
}

/* After a start or a link-up, a switch may take a whole interval to speak. */
static bool first_frame_due(const struct port_view *port, msec_t now)
{
	bool heard = port->neighbors->stats.inserts > 0 &&
		     port->neighbors->changed_at > port->self.up_since;

	return port->self.link->up && !heard && now < port->self.up_since + START_WAIT_LONG;
}

static bool peer_silent(const struct port_view *port, msec_t now, struct finding *f)
{
	struct text held = { 0 };

	if (port_bouncing(port) || first_frame_due(port, now) ||
	    !list_in_grace(port, REASON_SILENT, &held))
		return false;
	text_add(&f->evidence, "The peer is not heard; its last values are held: %s.", held.s);
	return finding_fix(f, "Check LLDP on the switch. To return to the policy's values after a "
			      "time, set 'peer-grace = SECONDS'.");
}

static bool offer_withdrawn(const struct port_view *port, msec_t now, struct finding *f)
{
	struct text held = { 0 };

	if (!list_in_grace(port, REASON_WITHDRAWN, &held))
		return false;
	text_add(&f->evidence, "The peer no longer offers these, which are held for %u s: %s.",
		 (unsigned)(grace_limit(port->negotiation, &port->self, GRACE_WITHDRAWN) / 1000),
		 held.s);
	return finding_fix(f, "If that was not meant, turn the TLVs on again at the switch port.");
}

static bool offer_breaks_roce(const struct port_view *port)
{
	for_each_feature(feature) {
		uint8_t kind = port->negotiation->feature[feature].refusal.kind;

		if (kind >= OBJECTION_ROCE_LOSSY && kind <= OBJECTION_ROCE_OUT_OF_REACH)
			return true;
	}
	return false;
}

static bool offer_refused(const struct port_view *port, msec_t now, struct finding *f)
{
	struct text along;

	along.len = 0;
	for_each_feature(feature) {
		const struct feature_state *state = &port->negotiation->feature[feature];

		if (state->reason != REASON_REFUSED)
			continue;
		if (state->refusal.kind == OBJECTION_SAME_MOVE) {
			text_add(&along, "%s%s", along.len ? " and " : "", feature_title(feature));
			continue;
		}
		text_separate(&f->evidence, " ");
		text_add(&f->evidence, "The peer's %s is refused because %s; in force is %s.",
			 feature_title(feature), describe_objection(state->refusal).s,
			 describe_value(port_operational(port, feature), feature).s);
	}
	if (along.len)
		text_add(&f->evidence, " RoCE moves as a whole, so the refusal includes its %s.",
			 along.s);
	if (f->evidence.len && offer_breaks_roce(port))
		return finding_fix(f, "The switch is the cause: correct what its port offers.");
	return f->evidence.len &&
	       finding_fix(f,
			   "Correct the offer at the switch port, or change the policy's guard.");
}

static bool pfc_mismatch(const struct port_view *port, msec_t now, struct finding *f)
{
	const struct offer *offer = &port->peer->offer;
	bool converging = (offer->pfc_willing && port->self.speaking) || port_in_transition(port) ||
			  negotiation_has_reason(port->negotiation, REASON_UNACKNOWLEDGED) ||
			  negotiation_has_reason(port->negotiation, REASON_WAITING);

	if (port->symptoms->pfc_differs_since == NEVER ||
	    (converging && now < port->symptoms->pfc_differs_since + PFC_CONVERGE_TIME))
		return false;
	text_add(&f->evidence, "Lossless priorities differ: %s here, %s at the peer.",
		 describe_priorities(port->self.nic->values.pfc).s,
		 describe_priorities(offer->values.pfc).s);
	if (port->negotiation->oper.has[FEATURE_PFC] &&
	    port->negotiation->oper.pfc == offer->values.pfc) {
		if (port->self.policy->observe)
			return finding_fix_by_writing(
				f, port, "Set 'observe = false' and the peer's value is written.");
		if (reconcile_held(port->reconcile, WAITS_FOR_BOND) &
		    ~reconcile_held_for_long(port->reconcile))
			return finding_fix(f, "None is needed: the write waits up to 30 s for "
					      "another member of the bond.");
		return finding_fix(f, "The peer's value is adopted but not yet in the NIC; "
				      "see the other findings.");
	}
	if (objects(check_guards(port->self.policy, offer->values.pfc)))
		return finding_fix(
			f, "Change the switch port: the policy's guards rule its value out.");
	if (offer_breaks_roce(port) ||
	    (policy_wants_lossless(port->self.policy) && !offer->values.pfc))
		return finding_fix(f, "Change the switch port: its offer would break RoCE.");
	return finding_fix(
		f, "Set 'pfc { priorities = {%s} }'%s, or change the switch port.",
		describe_priority_list(offer->values.pfc).s,
		port->self.policy->willing[FEATURE_PFC] ? "" : " or 'pfc { willing = true }'");
}

/* Where its changes cost writes, writes-limited says so. */
static bool peer_unstable(const struct port_view *port, msec_t now, struct finding *f)
{
	if (now >= port->symptoms->unstable_until || port->reconcile->pace.starved)
		return false;
	text_add(&f->evidence,
		 "The peer has changed its offer more than %u times, on average less than 30 s "
		 "apart.",
		 OFFER_CHANGES_MAX);
	return finding_fix(f, "Find the cause at the switch; 'dcbctl capture %s' has its frames.",
			   text_escaped(port->self.link->name).s);
}

static bool both_willing(const struct port_view *port, msec_t now, struct finding *f)
{
	if (!port->peer->offer.pfc_willing || !port->self.policy->willing[FEATURE_PFC] ||
	    !port->self.speaking)
		return false;
	if (port->peer->cee)
		text_add(&f->evidence,
			 "Both ends are willing for PFC, and in CEE neither then adopts.");
	else
		text_add(&f->evidence,
			 "Both ends are willing for PFC, so the lower address decides: ours is %s, "
			 "the "
			 "peer's %s. lldpad decides the other way.",
			 describe_mac(port->self.link->mac).s, describe_mac(port->peer->mac).s);
	return finding_fix(f, "Make the switch unwilling, or set 'pfc { willing = false }' here.");
}

static bool several_peers(const struct port_view *port, msec_t now, struct finding *f)
{
	size_t named = 0;

	if (!port->peer->several)
		return false;
	text_add(&f->evidence, "Several neighbours speak DCBX, so nothing new is adopted");
	for_each_neighbor(n, port->neighbors) {
		if ((n->speaks_dcbx || n->id == port->peer->id) && named++ < 3)
			text_add(&f->evidence, "%s %s", named == 1 ? ":" : ",",
				 describe_neighbor(n).s);
	}
	text_add(&f->evidence, named > 3 ? " and more." : ".");
	return finding_fix(f, "Leave one DCBX agent at the far end, and no device in between that "
			      "forwards LLDP.");
}

static bool vendor_script(const struct port_view *port, struct finding *f)
{
	const struct vendor_script *script = port->self.driver->script;

	if (!script || !port->self.nic->vendor_script || !port->self.link->can_dcb)
		return false;
	text_add(&f->evidence,
		 "The vendor's udev rule %s sets PFC, ETS and RoCE's marks at each load of the "
		 "driver, in a way that no readback may show.",
		 script->rule);
	return finding_fix(f, "Put the line %s in %s, and run 'dcbctl reload'.", script->off,
			   script->settings);
}

static bool second_agent(const struct port_view *port, msec_t now, struct finding *f)
{
	if (!port->self.speaking)
		return false;
	if (now >= port->symptoms->other_agent_until)
		return vendor_script(port, f);
	text_add(&f->evidence, "Another program on this host sends LLDP through the port. Some "
			       "switches turn PFC off when they see two agents.");
	return finding_fix(f, "Stop lldpad, lldpd or systemd-networkd's EmitLLDP on %s.",
			   text_escaped(port->self.link->name).s);
}

static const struct finding_rule rules[] = {
	{ "link-down", LEVEL_ERROR, link_down },
	{ "pfc-mismatch", LEVEL_ERROR, pfc_mismatch },
	{ "offer-refused", LEVEL_ERROR, offer_refused },
	{ "several-peers", LEVEL_ERROR, several_peers },
	{ "dialect-mismatch", LEVEL_WARNING, dialect_mismatch },
	{ "cee-unacknowledged", LEVEL_WARNING, cee_unacknowledged },
	{ "frames-discarded", LEVEL_WARNING, frames_discarded },
	{ "nothing-received", LEVEL_WARNING, nothing_received },
	{ "peer-without-dcbx", LEVEL_WARNING, peer_without_dcbx },
	{ "peer-silent", LEVEL_WARNING, peer_silent },
	{ "offer-withdrawn", LEVEL_WARNING, offer_withdrawn },
	{ "peer-unstable", LEVEL_WARNING, peer_unstable },
	{ "both-willing", LEVEL_WARNING, both_willing },
	{ "second-agent", LEVEL_WARNING, second_agent },
};

const struct finding_topic findings_of_peer = { rules, COUNT_OF(rules) };
