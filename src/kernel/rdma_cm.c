#include "kernel/rdma_cm.h"

#include <sys/stat.h>
#include <unistd.h>

#include "kernel/files.h"
#include "kernel/rdma.h"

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

/* The values belong to the device; its folder is only a window, which we close if we opened it. */
void rdma_cm_read(struct device *device, struct nic_state *state)
{
	struct device bond = { .sock = device->sock, .index = device->bond };
	const struct rdma_port *rdma = &state->rdma;
	struct text mode;
	uint64_t tos;
	bool made;

	if (device->bond)
		device_look_up(&bond);
	if (!rdma_find(device->name, bond.name, &state->rdma) || !rdma_cm_available())
		return;
	made = mkdir(folder_of(rdma).s, 0755) == 0;
	mode = file_line(path_of(rdma, ITEM_ROCE_MODE).s);
	if (mode.len)
		setting_store(
			&state->settings,
			&(struct nic_write){ ITEM_ROCE_MODE,
					     .number = strcmp(mode.s, MODE_V2) == 0 ? 2 : 1 });
	if (file_number(path_of(rdma, ITEM_TOS).s, &tos))
		setting_store(&state->settings,
			      &(struct nic_write){ ITEM_TOS, .number = (uint8_t)tos });
	if (made)
		rmdir(folder_of(rdma).s);
}

/* The folder stays, so that the operator can see what was written. */
unsigned rdma_cm_write(struct device *device, const struct nic_write *write,
		       const struct nic_state *have)
{
	struct text value = write->item == ITEM_TOS
				    ? text_of("%u", write->number)
				    : text_of(write->number == 2 ? MODE_V2 : MODE_V1);

	mkdir(folder_of(&have->rdma).s, 0755);
	return file_set(path_of(&have->rdma, write->item).s, value.s);
}
