/* A reading of a NIC comes through a recording, and between the processes, with every field. */
#include "dcbxd/ipc/message.h"
#include "record/nic_json.h"
#include "support/unit.h"

static struct nic_state filled(void)
{
	struct nic_state nic = nic_blank();

	for_each_nic_field(field) {
		if (field->kind == FIELD_FLAG || field->kind == FIELD_NUMBER)
			memset((char *)&nic + field->offset, 1, field->size);
	}
	nic.values.pfc = BIT(3);
	nic.values.ets = ETS_10_80_10;
	app_set_add(&nic.values.app, DSCP(26, 3));
	setting_store(&nic.settings, &(struct nic_write){ ITEM_CNP_DSCP, .number = 4000000000U });
	nic.rdma = (struct rdma_port){ "rocep1s0", 2 };
	for (enum loss loss = 0; loss < LOSS_COUNT; loss++)
		nic.routes.of[loss] =
			(struct route_sample){ (uint16_t)(loss + 1), 1, 24, { 192, 0, 2 } };
	nic.addressed_vlans =
		(struct addressed_vlans){ 2, { { { "v1" }, 0x30 }, { { "v2" }, 0xf0000004 } } };
	nic.route_fault = (struct lookup){ 7,
					   LOOKUP_ASTRAY,
					   TRAIT_SHARED,
					   prefix_parse("2001:db8::2/64"),
					   prefix_parse("::/0"),
					   prefix_parse("fe80::1"),
					   "rail0",
					   "rail1" };
	nic.routes.ipv6_count = 3;
	nic.routes.default_count = 4;
	return nic;
}

TEST(a_recording_keeps_every_field)
{
	struct nic_state nic = filled();
	struct nic_state back = { 0 };
	json_t *json = nic_to_json(&nic);

	assert_true(nic_from_json(json, &back));
	assert_string_equal(back.rdma.device, "rocep1s0");
	assert_int_equal(back.settings.number[ITEM_CNP_DSCP], 4000000000U);
	assert_true(nic_identical(&nic, &back));
	back.rdma.port = 1;
	assert_true(nic_equal(&nic, &back) && !nic_identical(&nic, &back));
	json_decref(json);
	nic_clear(&nic);
	nic_clear(&back);
}

TEST(a_message_keeps_every_field)
{
	struct message sent = { MESSAGE_STATE, .state = filled() };
	struct bytes datagram = message_encode(&sent);
	struct message received;

	assert_true(message_decode(datagram, &received));
	assert_true(nic_identical(&sent.state, &received.state));
	message_clear(&sent);
	message_clear(&received);
	free((void *)datagram.data);
}

TEST(the_routes_of_a_released_recording_still_read)
{
	json_t *json =
		json_pack("{s{si s{si ss si} s{si ss si}}}", "routes", "ipv6", 1, "default",
			  "count", 1, "first", "192.0.2.1", "prefix_length", 0, "ipv6_addresses",
			  "count", 1, "first", "2001:db8::5", "prefix_length", 64);
	struct nic_state nic = { 0 };

	nic_from_json(json, &nic);
	assert_true(routes_have_default(&nic.routes));
	assert_false(routes_cost(&nic.routes, EFFECT_CARRIER));
	assert_string_equal(describe_losses(&nic.routes, EFFECT_CLOSE).s,
			    "the default route via 192.0.2.1 and the IPv6 address 2001:db8::5/64");
	json_decref(json);
	nic_clear(&nic);
}

RUN_TESTS(CASE(the_routes_of_a_released_recording_still_read), CASE(a_recording_keeps_every_field),
	  CASE(a_message_keeps_every_field))
