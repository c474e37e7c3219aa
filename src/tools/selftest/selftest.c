#include "tools/selftest/selftest.h"

#include "config/config.h"
#include "core/findings/status.h"
#include "core/port.h"
#include "kernel/clock.h"
#include <stdlib.h>

#define WATCH_TIME SECONDS(1)
#define STEP_MS 20
/* For as long as this, a restore that fails is tried again. */
#define PATIENCE SECONDS(120)
#define JUMBO_MTU 9000
#define SHARES(rest, roce, more) \
	"ets { class 0 { bandwidth = " #rest more \
	" } class 1 { priorities = {2}  bandwidth = " #roce " } } "
#define MOVED "profile = roce  roce { priority = 2 } "

/* Each differs from the one before in little, so that the writes that pass for harmless are tried
 * alone. */
/* The rate limit is a high one, in case it is left behind. The buffers are not tried: once the host
 * has written them, the firmware ceases to arrange them. */
static const char *const steps[] = {
	"profile = roce",
	MOVED SHARES(50, 50, ""),
	MOVED SHARES(37, 63, ""),
	MOVED SHARES(37, 63, "") "app { priority 1 { dscp = {9} } }",
	MOVED SHARES(37, 63, " max-rate = 250G") "pfc { storm-guard = 200 }",
	"profile = roce-lossy  roce { priority = 2 }  pfc { priorities = {}  global-pause = on }",
};

struct run {
	struct tested_nic *nic;
	const struct selftest_observer *observer;
	struct port *port;
	uint32_t mtu;
	struct selftest_result result;
};

static struct port_policy policy_for(const struct tested_nic *nic, uint32_t mtu, const char *keys)
{
	struct text text = text_of("port \"*\" { willing = false  transmit = false  disruptive = "
				   "allow  ignore = {mtu-mismatch}  mtu = %u  %s }",
				   mtu, keys);
	struct config config = { 0 };
	struct config_error error;
	struct port_policy policy;

	if (!config_parse(&config, "selftest", bytes_of_string(text.s), &error) ||
	    !config_resolve(&config, &(struct port_query){ &nic->link, .named = true }, &policy))
		abort();
	config_clear(&config);
	return policy;
}

static struct text describe_users(const struct survey *survey)
{
	struct use use = { 0 };
	struct text text;

	use_note_survey(&use, survey, clock_now());
	text = describe_use(&use);
	use_clear(&use);
	return text;
}

/* The test is for beliefs that may be wrong, so any write is taken to be able to drop the link. */
struct text selftest_objection(struct tested_nic *nic)
{
	unsigned effects = EFFECT_CARRIER | (nic->device.driver->closes_port ? EFFECT_CLOSE : 0);
	struct survey first = tested_nic_survey(nic);
	struct survey second;

	if (nic->link.kind != LINK_PHYSICAL)
		return text_of("it is not a physical port");
	if (nic->link.can_dcb && nic_firmware_owned(&nic->state, nic->device.driver))
		return text_of("its firmware runs DCBX; 'dcbctl scan' says how to turn that off");
	if (!nic->link.up)
		return text_of("it has no link, so a bounce would not show");
	if (routes_cost(&nic->state.routes, effects))
		return text_of("the kernel would delete %s",
			       describe_losses(&nic->state.routes, effects).s);
	tested_nic_rest(WATCH_TIME);
	second = tested_nic_survey(nic);
	if (second.users.count > 0)
		return text_of("it is in use by %s", describe_users(&second).s);
	if (second.octets - first.octets > (uint64_t)BACKGROUND_OCTETS_PER_MS * WATCH_TIME)
		return text_of("it is in use, and carries more than 1 Mbit/s");
	return second.last_member ? text_of("it is the last working member of its bond")
				  : login_objection(nic);
}

static void make_write(struct run *run, const struct nic_write *write)
{
	struct tested_nic *nic = run->nic;
	struct write_result result = { 0 };
	struct nic_state before = { 0 };
	struct trial trial;

	nic_copy(&before, &nic->state);
	trial = trial_judge(
		nic->device.driver, write, &before, &result,
		tested_nic_write(nic, write,
				 write->bounce == BOUNCE_NONE ? WATCH_TIME : 3 * WATCH_TIME,
				 &result));
	trial.restoring = port_view(run->port).upkeep.hands == HANDS_ROLLING_BACK;
	run->result.writes++;
	run->result.differences += trial.difference.len > 0;
	run->observer->tried(run->observer->context, &trial);
	port_set_link(run->port, &nic->link, clock_now());
	port_write_done(run->port, &result, clock_now());
	nic_clear(&result.state);
	nic_clear(&before);
}

static bool may_go_on(struct run *run)
{
	struct survey survey = tested_nic_survey(run->nic);
	struct text *why = &run->result.cut_short;

	if (why->len)
		return false;
	if (run->observer->interrupted(run->observer->context))
		*why = text_of("it was interrupted");
	else if (survey.users.count > 0)
		*why = text_of("%s began to use the port", describe_users(&survey).s);
	else if (!run->nic->link.up)
		*why = text_of("the link is down");
	return !why->len;
}

/* Does what the port asks for. True if that was a write. */
static bool serve(struct run *run)
{
	struct tested_nic *nic = run->nic;
	struct port_actions actions;
	struct nic_write write;
	unsigned error;

	if (!tested_nic_look(nic))
		port_set_link(run->port, &nic->link, clock_now());
	port_poll(run->port, clock_now(), &actions);
	if (actions.survey)
		port_set_survey(run->port, &(struct survey){ .link_up = nic->link.up },
				clock_now());
	error = actions.read ? tested_nic_read(nic) : 0;
	if (error)
		port_read_failed(run->port, error, clock_now());
	else if (actions.read)
		port_set_nic(run->port, &nic->state, false, clock_now());
	if (!actions.write || !port_take_turn(run->port, &write, clock_now())) {
		tested_nic_rest(STEP_MS);
		return false;
	}
	make_write(run, &write);
	return true;
}

static bool is_writing(const struct run *run)
{
	const struct port_view view = port_view(run->port);

	return port_applying(&view);
}

static void try_policy(struct run *run, const char *keys)
{
	struct port_policy policy = policy_for(run->nic, run->mtu, keys);
	msec_t deadline = clock_now() + PATIENCE;
	bool going = may_go_on(run);
	struct port_view view;

	if (going)
		port_set_policy(run->port, &policy, clock_now());
	policy_clear(&policy);
	while (going && is_writing(run) && clock_now() < deadline) {
		if (!serve(run))
			continue;
		going = may_go_on(run);
		deadline = clock_now() + PATIENCE;
	}
	view = port_view(run->port);
	if (going && decision_held(view.upkeep.decision) & view.upkeep.decision->differences)
		run->result.cut_short =
			text_of("these writes were held as unsafe: %s",
				describe_items(view.upkeep.decision->differences).s);
}

/* Whatever would hold a change, the port must not be left as the test has it. */
static void restore(struct run *run)
{
	msec_t deadline = clock_now() + PATIENCE;

	port_set_hands(run->port, HANDS_ROLLING_BACK, clock_now());
	while (!(run->result.restored = hands_are_off(port_view(run->port).upkeep.hands)) &&
	       clock_now() < deadline) {
		struct port_view view = port_view(run->port);

		if (!view.upkeep.in_round &&
		    decision_held(view.upkeep.decision) & view.upkeep.decision->differences)
			port_apply(run->port, clock_now());
		if (!serve(run))
			continue;
		view = port_view(run->port);
		deadline = port_write_failed(&view) ? deadline : clock_now() + PATIENCE;
	}
}

/* What a bond's members have in common is left alone, since the others still carry traffic. */
struct selftest_result selftest_run(struct tested_nic *nic,
				    const struct selftest_observer *observer)
{
	const struct host_info host = { 0 };
	struct port_policy policy = policy_for(nic, nic->link.mtu, "");
	struct run run = { nic, observer,
			   .mtu = nic->link.mtu < JUMBO_MTU ? JUMBO_MTU : nic->link.mtu + 4 };

	run.port = port_new(&(struct port_setup){ &nic->link, &policy, &host, .nic = &nic->state },
			    clock_now());
	policy_clear(&policy);
	if (nic->link.bonded)
		port_set_bond(run.port,
			      (struct bond_view){ .places = { UINT64_MAX, UINT8_MAX },
						  .mtu_differs = true },
			      clock_now());
	for (size_t i = 0; i < COUNT_OF(steps); i++)
		try_policy(&run, steps[i]);
	restore(&run);
	port_free(run.port);
	return run.result;
}
