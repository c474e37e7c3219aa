#include "kernel/rdma_cm.h"

#include "kernel/files.h"

#define CONFIGFS "/sys/kernel/config/rdma_cm"
#define MODE_V2 "RoCE v2"
#define MODE_V1 "IB/RoCE v1"

bool rdma_cm_available(void)
{
	return file_exists(CONFIGFS);
}

static struct text folder_of(const struct rdma_port *rdma)
{
	return text_of(CONFIGFS "/%s", rdma->device);
}

static struct text path_of(const struct rdma_port *rdma, enum nic_item item)
{
	return text_of("%s/ports/%u/default_roce_%s", folder_of(rdma).s, rdma->port,
		       item == ITEM_TOS ? "tos" : "mode");
}

void rdma_cm_read(struct nic_state *state)
{
	const struct rdma_port *rdma = &state->rdma;
	struct text mode;
	uint64_t tos;
	bool made;

	if (!nic_has_roce_device(state))
		return;
	made = configfs_open(folder_of(rdma).s);
	mode = file_line(path_of(rdma, ITEM_ROCE_MODE).s);
	if (mode.len)
		setting_store_number(&state->settings, ITEM_ROCE_MODE,
				     strcmp(mode.s, MODE_V2) == 0 ? 2 : 1);
	if (file_number(path_of(rdma, ITEM_TOS).s, &tos))
		setting_store_number(&state->settings, ITEM_TOS, (uint8_t)tos);
	configfs_close(folder_of(rdma).s, made);
}

unsigned rdma_cm_write(const struct nic_write *write, const struct nic_state *have)
{
	struct text value = write->item == ITEM_TOS
				    ? text_of("%u", write->number)
				    : text_of(write->number == 2 ? MODE_V2 : MODE_V1);
	bool made = configfs_open(folder_of(&have->rdma).s);
	unsigned error = file_set(path_of(&have->rdma, write->item).s, value.s);

	configfs_close(folder_of(&have->rdma).s, made);
	return error;
}
