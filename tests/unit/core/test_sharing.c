/* Ports share equal policies and stand-ins, and one without a NIC has no state for writing. */
#include "core/port.h"
#include "support/bench.h"
#include "support/unit.h"

#define FIRST_KEYS "willing = false  pfc { priorities = {3} }"
#define OTHER_KEYS "willing = false  pfc { priorities = {4} }"

static const struct link_info veth = { 7, "h0", "veth", .kind = LINK_VETH, .up = true };

static struct port *start(struct pool *pool, const char *keys)
{
	static const struct host_info host = { "host", "" };
	struct port_policy policy = policy_from(keys);
	struct port *port =
		port_new(&(struct port_setup){ &veth, &policy, &host, .pool = pool }, 1);

	policy_clear(&policy);
	return port;
}

static void reload(struct port *port, const char *keys)
{
	struct port_policy policy = policy_from(keys);

	port_set_policy(port, &policy, 2);
	policy_clear(&policy);
}

static void assert_pfc(const struct port *port, uint8_t pfc)
{
	assert_int_equal(port_policy(port)->local.pfc, pfc);
	assert_int_equal(port_view(port).self.nic->values.pfc, pfc);
}

TEST(ports_share_what_is_equal_until_one_changes)
{
	struct pool pool = { 0 };
	struct port *a = start(&pool, FIRST_KEYS);
	struct port *b = start(&pool, FIRST_KEYS);

	assert_ptr_equal(port_policy(a), port_policy(b));
	assert_ptr_equal(port_view(a).self.nic, port_view(b).self.nic);
	reload(a, OTHER_KEYS);
	assert_pfc(a, BIT(4));
	assert_pfc(b, BIT(3));
	reload(b, OTHER_KEYS);
	assert_ptr_equal(port_policy(a), port_policy(b));
	port_free(a);
	assert_pfc(b, BIT(4));
	port_free(b);
	assert_true(LIST_EMPTY(&pool.values));
}

static void assert_left_alone(struct port *port)
{
	struct port_actions actions;
	struct nic_write write;

	port_poll(port, SECONDS(100), &actions);
	assert_false(actions.write || actions.read || actions.survey || actions.count);
	assert_false(port_take_turn(port, &write, SECONDS(100)));
	assert_false(port_write_withdrawn(port));
	assert_pfc(port, BIT(3));
}

TEST(a_port_without_a_nic_takes_every_input_and_asks_for_no_write)
{
	const struct nic_state nic = nic_blank();
	struct port *port = start(NULL, FIRST_KEYS);
	struct port *preview = port_preview(port, port_policy(port), 2);
	struct link_info down = veth;

	down.up = false;
	port_set_nic(port, &nic, true, 2);
	port_read_failed(port, ERROR_INCOMPLETE_READ, 2);
	port_write_done(port, &(struct write_result){ 0 }, 2);
	port_write_as_forecast(port, true, 2);
	port_expect_bounce(port, 2);
	assert_false(port_loses_link_by_own_write(port, &down, 2));
	port_set_link(port, &down, 2);
	port_set_link(port, &veth, 2);
	port_set_bond(port, (struct bond_view){ NEVER }, 2);
	port_set_counters(port, &(struct counter_reading){ 0 }, 2);
	port_set_survey(port, &(struct survey){ 0 }, 2);
	port_claim(port, 1, false, 2);
	port_apply(port, 2);
	port_set_hands(port, HANDS_ROLLING_BACK, 2);
	port_set_hands(port, HANDS_ON, 2);
	reload(port, FIRST_KEYS);
	assert_false(port_preview_take_over(preview, 2));
	assert_left_alone(port);
	assert_left_alone(preview);
	port_free(preview);
	port_free(port);
}

RUN_TESTS(CASE(ports_share_what_is_equal_until_one_changes),
	  CASE(a_port_without_a_nic_takes_every_input_and_asks_for_no_write))
