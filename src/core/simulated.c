/* What only a port without a real NIC and link is told: in a replay, and in a dry run. */
#include "core/port_private.h"

void port_vouch(struct port *port, struct bytes frame, msec_t until)
{
	neighbors_vouch(&port->neighbors, frame, until);
}

void port_recall_sent(struct port *port, struct bytes frame, msec_t now)
{
	struct lldpdu pdu;

	if (lldpdu_decode(frame, &pdu) != LLDP_OK || !lldpdu_has(&pdu, TLV_CEE))
		return;
	cee_recall_sent(&port->cee, pdu.cee.control.seq_no);
	port_update(port, CAUSE_FRAME, now);
}

void port_see_pause(struct port *port, uint8_t priorities)
{
	const struct dcb_values *peer = peer_known_values(&port->peer);

	if (peer->has[FEATURE_PFC])
		port->symptoms.lossy_pauses |= priorities & (uint8_t)~peer->pfc;
	port_touch(port, CAUSE_FRAME);
}

void port_do_without_lldp(struct port *port)
{
	port->symptoms.lldp_left_out = true;
	port_touch(port, CAUSE_FRAME);
}

void port_expect_bounce(struct port *port, msec_t now)
{
	if (port->reconcile.work)
		bounces_expect(&port->reconcile.work->bounces, now + 1);
}

void port_recall_use(struct port *port, const struct use *use, msec_t now)
{
	reconcile_recall_use(&port->reconcile, use);
	port_update(port, CAUSE_READBACK, now);
}

void port_recall_faults(struct port *port, const struct faults *faults)
{
	faults_set(&port->faults, faults);
	port_touch(port, CAUSE_READBACK);
}

void port_write_as_forecast(struct port *port, bool bounces, msec_t now)
{
	struct reconcile_inputs in;
	struct nic_write write;

	if (!port_take_turn(port, &write, now))
		return;
	in = port_reconcile_inputs(port, port->reconcile.cause);
	reconcile_write_as_forecast(&port->reconcile, &in, bounces, now);
	port_update(port, in.events.cause, now);
}

void port_conclude(struct port *port, msec_t now)
{
	negotiation_stop_waiting(&port->negotiation);
	port->reconcile.listen_until = 0;
	port->recorded_use = false;
	port_update(port, CAUSE_TIMER, now);
	reconcile_hurry(&port->reconcile, now);
}

/* The copy starts as a restarted daemon's port would, and is then told what such a port asks for.
 */
struct port *port_preview(const struct port *port, const struct port_policy *policy, msec_t now)
{
	struct saved_state saved = port_saved_state(port, now);
	struct port *copy;

	saved.reconcile.writing = false;
	copy = port_new(
		&(struct port_setup){ .link = &port->link,
				      .policy = port->policy,
				      .host = port->system.host,
				      .nic = link_has_nic(&port->link) ? port->reconcile.nic : NULL,
				      .saved = &saved,
				      .simulated = true },
		now);
	copy->speed = port->speed;
	if (port->parent)
		port_set_parent(copy, port->parent, now);
	port_set_bond(copy, port->reconcile.bond, now);
	port_recall_use(copy, &port->reconcile.use, now);
	port_set_policy(copy, policy, now);
	port_conclude(copy, now);
	return copy;
}

bool port_preview_take_over(struct port *copy, msec_t now)
{
	const struct reconcile_inputs in = port_reconcile_inputs(copy, CAUSE_TIMER);

	if (!reconcile_take_over_as_forecast(&copy->reconcile, &in))
		return false;
	port_update(copy, CAUSE_TIMER, now);
	port_conclude(copy, now);
	return true;
}
