#include "kernel/raw.h"

#include <glob.h>
#include <string.h>

#include "core/drivers/driver.h"
#include "kernel/dcbnl.h"
#include "kernel/files.h"
#include "kernel/gids.h"
#include "kernel/statistics.h"

struct files {
	struct text pattern;
	const struct raw_visitor *visitor;
};

static unsigned visit_files(void *context)
{
	const struct files *files = context;
	glob_t found;

	glob(files->pattern.s, GLOB_BRACE, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		char content[TEXT_SIZE] = "";
		struct writer writer = writer_into((uint8_t *)content, sizeof(content) - 1);

		file_read(found.gl_pathv[i], &writer);
		if (writer.len > 0 && content[writer.len - 1] == '\n')
			content[writer.len - 1] = '\0';
		if (writer.len > 0)
			files->visitor->file(files->visitor->context, found.gl_pathv[i], content);
	}
	globfree(&found);
	return 0;
}

/* Only the files that dcbxd itself reads, since to read another may cost the firmware dearly. */
static void visit_folder(const struct knob_folder *folder, struct driver_names names,
			 const struct raw_visitor *visitor)
{
	struct files files = { text_of("%s/{", driver_expand(folder->path, names).s), visitor };

	for (const struct knob *knob = folder->knobs; knob->file; knob++)
		text_add(&files.pattern, "%s%s,", knob->file, knob->per_priority ? "/?" : "");
	text_add(&files.pattern, "%s}", folder->commit ? folder->commit : "");
	if (!folder->window)
		visit_files(&files);
	else if (names.rdma->device[0])
		configfs_use(driver_expand(folder->window, names).s, visit_files, &files);
}

void raw_read(struct device *device, const struct rdma_port *rdma,
	      const struct raw_visitor *visitor)
{
	const struct driver_names names = { device->name, device->bus, rdma };
	struct text cm = text_of("/sys/kernel/config/rdma_cm/%s", rdma->device);

	dcbnl_read_raw(device, visitor->dcbnl, visitor->context);
	statistics_list(device, visitor->statistic, visitor->context);
	visit_files(&(struct files){ text_of("/sys/class/net/%s/{mtu,speed,carrier_changes,device/"
					     "{vendor,device,*_link_speed,*_link_width}}",
					     device->name),
				     visitor });
	for_each_folder(folder, device->driver) visit_folder(folder, names, visitor);
	if (!rdma->device[0])
		return;
	visit_files(&(struct files){ text_of(RDMA_CLASS "/%s/{,ports/%u/}{state,hw_counters/*}",
					     rdma->device, rdma->port),
				     visitor });
	configfs_use(cm.s, visit_files,
		     &(struct files){ text_of("%s/ports/%u/*", cm.s, rdma->port), visitor });
}
