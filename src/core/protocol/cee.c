/* CEE's control machine, and what we advertise under each sequence number. */
#include "core/protocol/cee.h"

#include "core/model/ets.h"

void cee_reset(struct cee_machine *machine)
{
	values_clear(&machine->sent.desired);
	*machine = (struct cee_machine){ .seq_recorded = machine->seq_recorded };
}

/* There has only ever been version 0. The numbers are compared for equality, never for order. */
static void take_control(struct cee_machine *machine, const struct cee_control *control)
{
	machine->peer_agrees = control->oper_version == 0;
	if (!machine->peer_agrees)
		return;
	machine->my_ack_no = control->ack_no;
	machine->ack_no = control->seq_no;
}

void cee_follow_peer(struct cee_machine *machine, const struct peer *peer,
		     const struct peer_news *news)
{
	if (news->gone || !peer->cee)
		cee_reset(machine);
	if (news->has_control)
		take_control(machine, &news->control);
}

void cee_recall_sent(struct cee_machine *machine, uint32_t seq_no)
{
	machine->seq_no = seq_no;
}

void cee_unshare(struct cee_machine *machine)
{
	app_set_unshare(&machine->sent.desired.app);
}

bool cee_acknowledged(const struct cee_machine *machine, const struct endpoint *self)
{
	/* A recorded peer cannot acknowledge us, and neither can one to which we send nothing. */
	if (!self->speaking || (self->simulated && !machine->seq_recorded))
		return true;
	return machine->peer_agrees && machine->seq_no != 0 &&
	       machine->my_ack_no == machine->seq_no;
}

/* A willing end with no local value sends a constant, so adopting needs no new sequence number. */
static void desire(const struct cee_inputs *in, struct dcb_values *desired, enum feature f)
{
	static const struct dcb_values nothing = {
		{ true, true, true }, .ets = { .tc_bw = { ETS_TOTAL }, .tc_tsa = { TSA_ETS } }
	};
	const struct dcb_values *nic = &in->self.nic->values;

	if (in->negotiation->local.has[f])
		values_take(desired, &in->negotiation->local, f);
	else if (in->self.policy->willing[f] || f == FEATURE_APP || !nic->has[f])
		values_take(desired, &nothing, f);
	else
		values_take(desired, nic, f);
}

static bool apps_conflict(const struct app_set *ours, const struct app_set *theirs)
{
	for_each_app(e, ours) {
		uint8_t selector = e->selector == SELECTOR_ETHERTYPE ? e->selector : SELECTOR_PORT;
		const struct app_entry *other = app_set_find(theirs, selector, e->protocol);

		if (e->selector != SELECTOR_DSCP && other && other->priority != e->priority)
			return true;
	}
	return false;
}

/* The Error bit is also CEE's only way to say that the NIC does not run what was agreed. */
static bool in_error(const struct cee_inputs *in, const struct dcb_values *desired, enum feature f)
{
	const struct offer *offer = &in->peer->offer;
	struct dcb_values offered = offer->values; /* borrows the application entries */
	struct cee_flags peer = offer->cee[f];

	if (in->write_failed[f] || in->peer->several)
		return true;
	if (!in->peer->present)
		return false;
	if (!peer.present || peer.repeated)
		return true;
	if (!offered.has[f])
		return false;
	if (in->self.policy->willing[f] != peer.willing)
		return in->self.policy->willing[f] && !peer.error &&
		       objects(judge_value(in->negotiation, &in->self, &offered, f));
	if (f == FEATURE_PFC)
		return desired->pfc != offered.pfc;
	return f == FEATURE_APP && apps_conflict(&desired->app, &offered.app);
}

static bool same_content(const struct cee_content *a, const struct cee_content *b)
{
	return values_equal(&a->desired, &b->desired) &&
	       memcmp(a->willing, b->willing, sizeof(a->willing)) == 0 &&
	       memcmp(a->error, b->error, sizeof(a->error)) == 0;
}

void cee_update(struct cee_machine *machine, const struct cee_inputs *in)
{
	struct cee_content content = { 0 };

	/* Only one change may be in flight. */
	if (!in->peer->cee || in->self.simulated ||
	    (machine->my_ack_no != machine->seq_no && machine->seq_no != 0))
		return;
	for_each_feature(f) {
		desire(in, &content.desired, f);
		content.willing[f] = in->self.policy->willing[f];
		content.error[f] = in_error(in, &content.desired, f);
	}
	if (machine->seq_no != 0 && same_content(&content, &machine->sent)) {
		values_clear(&content.desired);
		return;
	}
	values_clear(&machine->sent.desired);
	machine->sent = content;
	machine->seq_no = machine->seq_no == UINT32_MAX ? 1 : machine->seq_no + 1;
}

/* CEE has no DSCP entries, and does not tell TCP from UDP. */
static void add_app(struct cee *cee, struct app_entry entry)
{
	uint8_t selector =
		entry.selector == SELECTOR_ETHERTYPE ? CEE_SELECTOR_ETHERTYPE : CEE_SELECTOR_PORT;
	size_t i = 0;

	if (entry.selector == SELECTOR_DSCP ||
	    (entry.selector == SELECTOR_ETHERTYPE && !entry.protocol))
		return;
	while (i < cee->app_count &&
	       (cee->app[i].selector != selector || cee->app[i].protocol != entry.protocol))
		i++;
	if (i == CEE_APP_SENT_MAX)
		return;
	if (i == cee->app_count)
		cee->app[cee->app_count++] = (struct cee_app){ entry.protocol, selector, 0 };
	cee->app[i].priorities |= (uint8_t)BIT(entry.priority);
}

static struct cee_flags flags_for(const struct cee_machine *machine, const struct endpoint *self,
				  enum feature f, enum tlv_kind setting)
{
	const struct cee_content *sent = &machine->sent;
	bool supported = !link_has_nic(self->link) || self->nic->values.has[f];

	return (struct cee_flags){ .present = supported && self->policy->advertise[setting],
				   .enable = true,
				   .willing = sent->willing[f],
				   .error = sent->error[f] };
}

void cee_advertise(const struct cee_machine *machine, const struct endpoint *self, struct cee *cee)
{
	const struct dcb_values *desired = &machine->sent.desired;

	cee->control = (struct cee_control){ .present = true,
					     .seq_no = machine->seq_no,
					     .ack_no = machine->ack_no };
	cee->groups.flags = flags_for(machine, self, FEATURE_ETS, TLV_ETS_CONFIG);
	cee->groups.tcs_supported = (uint8_t)nic_class_limit(self->nic);
	groups_from_ets(&cee->groups, &desired->ets);
	cee->pfc = (struct cee_pfc){ flags_for(machine, self, FEATURE_PFC, TLV_PFC), desired->pfc,
				     self->nic->pfc_cap ? self->nic->pfc_cap : CLASS_COUNT };
	cee->app_flags = flags_for(machine, self, FEATURE_APP, TLV_APP);
	cee->app_count = 0;
	for_each_app(e, &desired->app)
		add_app(cee, *e);
}
