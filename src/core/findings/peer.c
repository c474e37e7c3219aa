/* Findings about what is at the other end of the link. */
#include "core/findings/judging.h"
#include "core/findings/status.h"
#include "core/protocol/lldp_text.h"

static bool hears_nobody(const struct port_view *port)
{
	return port->self.link->up && port->neighbors->count == 0 && !port->self.parent &&
	       !endpoint_firmware_owned(&port->self);
}

static bool nothing_received(const struct port_view *port, msec_t now, struct finding *f)
{
	bool heard_before = port->neighbors->awaited || port->neighbors->last;

	/* A bounce that the switch did not see makes it send no sooner than its interval. */
	if (hears_nobody(port) && heard_before &&
	    finding_before(f, now, port->self.up_since + START_WAIT_LONG))
		return false;
	if (!hears_nobody(port) || port->symptoms->last_discard != LLDP_OK ||
	    finding_before(f, now, port_heard_by(port)) ||
	    negotiation_has_reason(port->negotiation, REASON_SILENT))
		return false;
	text_add(&f->evidence, "No LLDP frame arrives; %u sent, %u received since dcbxd started.",
		 port->neighbors->stats.frames_out, port->neighbors->stats.frames_in);
	finding_fix(f, "Turn on LLDP%s at the switch port.",
		    port->self.policy->dcbx ? " and DCBX" : "");
	if (heard_before || !port->self.driver->firmware_off)
		return true;
	finding_fix(f, " If they are on, the NIC's firmware may be taking the frames. ");
	return finding_turn_firmware_off(f, port);
}

static bool frames_discarded(const struct port_view *port, msec_t now, struct finding *f)
{
	if (!hears_nobody(port) || port->symptoms->last_discard == LLDP_OK)
		return false;
	text_add(&f->evidence,
		 "Frames arrive but are discarded, %u of %u since dcbxd started; the last because "
		 "%s.",
		 port->neighbors->stats.frames_discarded, port->neighbors->stats.frames_in,
		 lldp_verdict_text(port->symptoms->last_discard));
	finding_fix(f, "The switch sends them wrongly. Save them for its vendor:");
	return finding_dcbctl(f, port, LINE_LOOK, "capture -w frames.pcap");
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
	finding_fix(f, "Speak whichever dialect the peer does:");
	return finding_policy(f, port, "dialect = auto");
}

static bool cee_unacknowledged(const struct port_view *port, msec_t now, struct finding *f)
{
	if (!negotiation_has_reason(port->negotiation, REASON_UNACKNOWLEDGED) ||
	    finding_before(f, now, port->neighbors->changed_at + START_WAIT))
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
	finding_fix(f, "Turn on the DCBX TLVs at the switch port. Or check by hand that both ends "
		       "have the same values, and accept this:");
	return finding_accept(f, port);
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

static bool peer_silent(const struct port_view *port, msec_t now, struct finding *f)
{
	const struct neighbor *last = port->neighbors->last;
	struct text kept = { 0 };

	if (port_bouncing(port) || !list_in_grace(port, REASON_SILENT, &kept) ||
	    (port->self.link->up && port->neighbors->awaited &&
	     finding_before(f, now, port_heard_by(port))))
		return false;
	text_add(&f->evidence,
		 "The peer%s is no longer heard. Its last values stay in force for: %s.",
		 last ? text_of(", %s,", describe_neighbor(last).s).s : "", kept.s);
	return finding_fix(f, "Check that LLDP runs on the switch port.");
}

static bool offer_withdrawn(const struct port_view *port, msec_t now, struct finding *f)
{
	struct text kept = { 0 };

	if (!list_in_grace(port, REASON_WITHDRAWN, &kept))
		return false;
	text_add(&f->evidence,
		 "The peer no longer offers these, whose last values stay in force for %u s: %s.",
		 (unsigned)(grace_limit(port->negotiation, &port->self, GRACE_WITHDRAWN) / 1000),
		 kept.s);
	return finding_fix(f, "If that was not meant, turn the TLVs on again at the switch port.");
}

/* A switch names its port in the Port ID, or else in the description. */
static bool is_expected(const struct neighbor *neighbor, const struct expectation *expect)
{
	struct lldpdu pdu;

	neighbor_decode(neighbor, &pdu);
	if (*expect->peer &&
	    !finding_matches(expect->peer, lldpdu_has(&pdu, TLV_SYSTEM_NAME)
						   ? label_text(pdu.system_name).s
						   : label_chassis_id(pdu.chassis_id).s))
		return false;
	return !*expect->peer_port ||
	       finding_matches(expect->peer_port, label_port_id(pdu.port_id).s) ||
	       (lldpdu_has(&pdu, TLV_PORT_DESCRIPTION) &&
		finding_matches(expect->peer_port, label_text(pdu.port_description).s));
}

static bool wrong_peer(const struct port_view *port, msec_t now, struct finding *f)
{
	const struct expectation *expect = &port->self.policy->expect;
	const struct neighbor *known = neighbors_best_known(port->neighbors, port->peer->id);

	if (!(*expect->peer || *expect->peer_port) || port->self.parent || !port->self.link->up)
		return false;
	if (known ? is_expected(known, expect) : finding_before(f, now, port_heard_by(port)))
		return false;
	for_each_neighbor(n, port->neighbors) {
		if (!port->peer->present && is_expected(n, expect))
			return false;
	}
	text_add(&f->evidence, "The policy expects the neighbour '%s', port '%s', but ",
		 *expect->peer ? text_escaped(expect->peer).s : "*",
		 *expect->peer_port ? text_escaped(expect->peer_port).s : "*");
	if (!known) {
		text_add(&f->evidence, "none has been heard since the link came up, so the cabling "
				       "cannot be checked.");
		return finding_fix(f, "Turn on LLDP at the switch port.");
	}
	text_add(&f->evidence, "the cable %s %s.",
		 known == port->neighbors->last ? "was last known to lead to" : "leads to",
		 describe_neighbor(known).s);
	return finding_fix(
		f, "Move the cable to the right switch port, or correct 'expect' in the policy.");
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
	finding_fix(f, "Turn that off:");
	return finding_command(f, "echo %s >> %s && dcbctl reload", script->off, script->settings);
}

static bool second_agent(const struct port_view *port, msec_t now, struct finding *f)
{
	if (!finding_before(f, now, port->symptoms->other_agent_until) || !port->transmitting)
		return port->self.speaking && vendor_script(port, f);
	text_add(&f->evidence, "Another program on this host sends LLDP through the port. Some "
			       "switches turn PFC off when they see two agents.");
	if (!port->symptoms->other_agent_is_lldpd)
		return finding_fix(
			f,
			"Stop lldpad, or turn off systemd-networkd's EmitLLDP on %s. If it "
			"is lldpd, 'dcbctl export lldpd' makes it only listen.",
			text_escaped(port->self.link->name).s);
	finding_fix(f, "Its frames look like lldpd's. Make lldpd only listen on our ports:");
	return finding_command(
		f, "dcbctl export lldpd -w /etc/lldpd.d/dcbxd.conf && systemctl restart lldpd");
}

enum proof prove_neighbor(const struct port_view *port, msec_t now, struct text *evidence)
{
	const struct neighbor *known = neighbors_best_known(port->neighbors, port->peer->id);

	if (port->self.parent)
		return proof_says(PROOF_OUT_OF_SIGHT, evidence,
				  "The neighbour is checked on the port that shares its cable with "
				  "this function.");
	if (port_awaits_neighbor(port, now))
		return proof_says(
			PROOF_LACKING, evidence,
			"No neighbour has been heard yet; a switch may take 35 s to speak.");
	if (!known)
		return proof_says(PROOF_OUT_OF_SIGHT, evidence,
				  "No neighbour has been heard since the link came up.");
	return proof_says(PROOF_SEEN, evidence, "The cable leads to %s%s.",
			  describe_neighbor(known).s,
			  known == port->neighbors->last
				  ? ", which has fallen silent while the link stayed up"
				  : "");
}

static const struct finding_rule rules[] = {
	{ FINDING_WRONG_PEER, LEVEL_ERROR, CHAIN_NEIGHBOR, wrong_peer, true },
	{ FINDING_SEVERAL_PEERS, LEVEL_ERROR, CHAIN_NEIGHBOR, several_peers },
	{ FINDING_DIALECT_MISMATCH, LEVEL_WARNING, CHAIN_SWITCH, dialect_mismatch },
	{ FINDING_CEE_UNACKNOWLEDGED, LEVEL_WARNING, CHAIN_SWITCH, cee_unacknowledged },
	{ FINDING_FRAMES_DISCARDED, LEVEL_WARNING, CHAIN_NEIGHBOR, frames_discarded, true },
	{ FINDING_NOTHING_RECEIVED, LEVEL_WARNING, CHAIN_NEIGHBOR, nothing_received, true },
	{ FINDING_PEER_WITHOUT_DCBX, LEVEL_WARNING, CHAIN_SWITCH, peer_without_dcbx },
	{ FINDING_PEER_SILENT, LEVEL_WARNING, CHAIN_NEIGHBOR, peer_silent },
	{ FINDING_OFFER_WITHDRAWN, LEVEL_WARNING, CHAIN_SWITCH, offer_withdrawn },
	{ FINDING_SECOND_AGENT, LEVEL_WARNING, CHAIN_NEIGHBOR, second_agent, true },
};

const struct finding_topic findings_of_peer = { rules, COUNT_OF(rules), .reads_neighbors = true };
