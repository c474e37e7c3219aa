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
	nic.routes.of[LOSS_ROUTE] = (struct route_sample){ 2, 1, 24, { 192, 0, 2 } };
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

RUN_TESTS(CASE(a_recording_keeps_every_field), CASE(a_message_keeps_every_field))
