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

static unsigned read_files(void *context)
{
	struct nic_state *state = context;
	struct text mode = file_line(path_of(&state->rdma, ITEM_ROCE_MODE).s);
	uint64_t tos;

	if (mode.len)
		setting_store_number(&state->settings, ITEM_ROCE_MODE,
				     strcmp(mode.s, MODE_V2) == 0 ? 2 : 1);
	if (file_number(path_of(&state->rdma, ITEM_TOS).s, &tos))
		setting_store_number(&state->settings, ITEM_TOS, (uint8_t)tos);
	return 0;
}

void rdma_cm_read(struct nic_state *state)
{
	if (nic_has_roce_device(state))
		configfs_use(folder_of(&state->rdma).s, read_files, state);
}

struct assignment {
	struct text path, value;
};

static unsigned write_file(void *context)
{
	const struct assignment *assignment = context;

	return file_set(assignment->path.s, assignment->value.s);
}

unsigned rdma_cm_write(const struct nic_write *write, const struct nic_state *have)
{
	struct assignment assignment = { path_of(&have->rdma, write->item),
					 text_of("%u", write->number) };

	if (write->item == ITEM_ROCE_MODE)
		assignment.value = text_of(write->number == 2 ? MODE_V2 : MODE_V1);
	return configfs_use(folder_of(&have->rdma).s, write_file, &assignment);
}
