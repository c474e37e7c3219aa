/* What only a port without a real NIC and link is told: in a replay, and in a dry run. */
#include "core/port_private.h"
#include "util/alloc.h"

void port_vouch(struct port *port, struct bytes frame, msec_t until)
{
	neighbors_vouch(&port->neighbors, frame, until);
}

void port_recall_sent(struct port *port, struct bytes frame, msec_t now)
{
	struct lldpdu pdu;

	if (lldpdu_decode(frame, &pdu) != LLDP_OK || !lldpdu_has(&pdu, TLV_CEE))
		return;
	port->events.cause = CAUSE_FRAME;
	cee_recall_sent(&port->cee, pdu.cee.control.seq_no);
	port_update(port, now);
}

void port_see_pause(struct port *port, uint8_t priorities)
{
	const struct dcb_values *peer = peer_known_values(&port->peer);

	if (peer->has[FEATURE_PFC])
		port->symptoms.lossy_pauses |= priorities & (uint8_t)~peer->pfc;
	port->events.cause = CAUSE_FRAME;
	port->updated = true;
}

void port_expect_bounce(struct port *port, msec_t now)
{
	bounces_expect(&port->reconcile.bounces, now + 1);
}

void port_recall_use(struct port *port, const struct use *use, msec_t now)
{
	reconcile_recall_use(&port->reconcile, use);
	port->events.cause = CAUSE_READBACK;
	port_update(port, now);
}

void port_recall_faults(struct port *port, const struct faults *faults)
{
	faults_set(&port->faults, faults);
	port->events.cause = CAUSE_READBACK;
	port->updated = true;
}

void port_write_as_forecast(struct port *port, bool bounces, msec_t now)
{
	struct reconcile_inputs in;
	struct nic_write write;

	if (!port_take_turn(port, &write, now))
		return;
	in = port_reconcile_inputs(port);
	reconcile_write_as_forecast(&port->reconcile, &in, bounces, now);
	port_update(port, now);
}

void port_conclude(struct port *port, msec_t now)
{
	port->events.cause = CAUSE_TIMER;
	negotiation_stop_waiting(&port->negotiation);
	port->reconcile.listen_until = 0;
	port->recorded_use = false;
	port_update(port, now);
	reconcile_hurry(&port->reconcile, now);
}

struct port *port_preview(const struct port *port, const struct port_policy *policy, msec_t now)
{
	struct port *copy = allocate(sizeof(*copy));

	*copy = *port;
	policy_unshare(&copy->policy);
	neighbors_unshare(&copy->neighbors);
	peer_unshare(&copy->peer);
	cee_unshare(&copy->cee);
	negotiation_unshare(&copy->negotiation);
	reconcile_unshare(&copy->reconcile);
	copy->counters = NULL;
	copy->restore_routes = NULL;
	if (port->parent)
		copy->parent = copy_block(port->parent, sizeof(*port->parent));
	copy->events.observer = (struct observer){ 0 };
	copy->simulated = true;
	port_set_policy(copy, policy, now);
	port_conclude(copy, now);
	return copy;
}

bool port_preview_take_over(struct port *copy, msec_t now)
{
	const struct reconcile_inputs in = port_reconcile_inputs(copy);

	if (!reconcile_take_over_as_forecast(&copy->reconcile, &in))
		return false;
	port_update(copy, now);
	port_conclude(copy, now);
	return true;
}
