#include "kernel/pcie.h"

#include <fnmatch.h>
#include <linux/pci_regs.h>
#include <stdlib.h>

#include "kernel/files.h"

/* No real list has more capabilities, so one that has goes round in a circle. */
#define CAPABILITIES_MAX 64

/* A device's folder. The folders above it are its bridges. */
static struct text folder_of(const char *interface)
{
	char *path = realpath(text_of("/sys/class/net/%s/device", interface).s, NULL);
	struct text folder = text_of("%s", path ? path : "/");

	free(path);
	return folder;
}

static const char *address_of(const struct text *folder)
{
	return strrchr(folder->s, '/') + 1;
}

static bool is_pci(const struct text *folder)
{
	return folder->len > 1 && fnmatch("[0-9a-f]*:??:??.?", address_of(folder), 0) == 0;
}

static struct text above(struct text folder)
{
	return is_pci(&folder)
		       ? text_of("%.*s", (int)(address_of(&folder) - 1 - folder.s), folder.s)
		       : folder;
}

struct pcie_link {
	uint8_t width;
	uint16_t speed;
};

/* A speed reads like "16.0 GT/s PCIe", or "Unknown". */
static double number_in(const char *folder, const char *kind, const char *file)
{
	double number = strtod(file_line(text_of("%s/%s_link_%s", folder, kind, file).s).s, NULL);

	return number > 0 && number < UINT8_MAX ? number : 0;
}

static struct pcie_link link_of(const char *folder, const char *kind)
{
	return (struct pcie_link){ (uint8_t)number_in(folder, kind, "width"),
				   (uint16_t)(10 * number_in(folder, kind, "speed")) };
}

/* Of two links that carry the same, the one that could carry more is to blame. */
static void note_neck(struct nic_state *state, const char *address, struct pcie_link link,
		      struct pcie_link max)
{
	double capacity = pcie_capacity(link.width, link.speed);
	double least = pcie_capacity(state->neck_width, state->neck_speed);

	if (state->neck_width &&
	    (capacity > least ||
	     (capacity >= least &&
	      pcie_capacity(max.width, max.speed) <=
		      pcie_capacity(state->neck_width_max, state->neck_speed_max))))
		return;
	state->neck_width = link.width;
	state->neck_speed = link.speed;
	state->neck_width_max = max.width;
	state->neck_speed_max = max.speed;
	state->neck_device = (struct interface_name){ 0 };
	set_string(state->neck_device.s, sizeof(state->neck_device.s), address);
}

/*
 * Every second device up from the NIC is the lower end of a link. Both ends of a real link show the
 * same state, so a bridge that shows another is a hypervisor's, and nothing above it is believed.
 */
static void find_neck(struct text lower, struct nic_state *state)
{
	state->neck_width = 0;
	for (bool own = true; is_pci(&lower); own = false) {
		struct text upper = above(lower);
		struct pcie_link link = link_of(lower.s, "current");
		struct pcie_link seen = link_of(upper.s, "current");
		struct pcie_link max = link_of(lower.s, "max");
		bool real = seen.width == link.width && seen.speed == link.speed;
		struct pcie_link slot = real ? link_of(upper.s, "max") : max;

		if (link.width && link.speed && (real || own))
			note_neck(state, own ? "" : address_of(&lower), link,
				  (struct pcie_link){ (uint8_t)smaller(max.width, slot.width),
						      (uint16_t)smaller(max.speed, slot.speed) });
		if (!real)
			return;
		lower = above(upper);
	}
}

/* A group's type is "identity" where the IOMMU passes DMA through, and "DMA" or "DMA-FQ" where not.
 */
static void read_iommu(const char *folder, struct nic_state *state)
{
	struct text group = text_of("%s/iommu_group", folder);

	state->iommu = (struct interface_name){ 0 };
	if (state->pcie_width)
		set_string(state->iommu.s, sizeof(state->iommu.s),
			   file_exists(group.s) ? file_line(text_of("%s/type", group.s).s).s
						: "off");
}

void pcie_read(const char *interface, bool whole, struct nic_state *state)
{
	struct text folder = text_of("/sys/class/net/%s/device", interface);
	struct pcie_link link = link_of(folder.s, "current");

	if (!whole && link.width == state->pcie_width && link.speed == state->pcie_speed)
		return;
	state->pcie_width = link.width;
	state->pcie_speed = link.speed;
	link = link_of(folder.s, "max");
	state->pcie_width_max = link.width;
	state->pcie_speed_max = link.speed;
	find_neck(folder_of(interface), state);
	read_iommu(folder.s, state);
}

/* The file has a line for each kind of error, and ends in one such as "TOTAL_ERR_COR 2". */
static uint64_t aer_total(const char *folder, const char *kind, bool *counted)
{
	char text[1024] = "";
	struct writer content = writer_into((uint8_t *)text, sizeof(text) - 1);
	const char *total;

	file_read(text_of("%s/aer_dev_%s", folder, kind).s, &content);
	total = strstr(text, "TOTAL_");
	*counted |= total != NULL;
	return total ? strtoull(total + strcspn(total, " "), NULL, 10) : 0;
}

struct pcie_errors pcie_read_errors(const char *interface)
{
	struct pcie_errors errors = { 0 };

	for (struct text at = folder_of(interface); is_pci(&at); at = above(at)) {
		errors.corrected += aer_total(at.s, "correctable", &errors.counted);
		errors.uncorrected += aer_total(at.s, "nonfatal", &errors.counted);
		errors.uncorrected += aer_total(at.s, "fatal", &errors.counted);
	}
	return errors;
}

/* What cannot be read is zero. */
struct config_space {
	uint8_t octet[PCI_CFG_SPACE_EXP_SIZE];
};

static struct config_space config_of(const char *folder)
{
	struct config_space config = { 0 };
	struct writer content = writer_into(config.octet, sizeof(config.octet));

	file_read(text_of("%s/config", folder).s, &content);
	return config;
}

static unsigned word_at(const struct config_space *config, unsigned at)
{
	return at + 1 < sizeof(config->octet)
		       ? config->octet[at] | (unsigned)config->octet[at + 1] << 8
		       : 0;
}

static unsigned express_capability(const struct config_space *config)
{
	unsigned at = config->octet[PCI_CAPABILITY_LIST];

	for (int i = 0; at && i < CAPABILITIES_MAX; i++, at = word_at(config, at) >> 8) {
		if (config->octet[at] == PCI_CAP_ID_EXP)
			return at;
	}
	return 0;
}

static bool redirects(const struct config_space *config)
{
	unsigned at = PCI_CFG_SPACE_SIZE;

	for (int i = 0; at && i < CAPABILITIES_MAX; i++, at = word_at(config, at + 2) >> 4) {
		if (word_at(config, at) == PCI_EXT_CAP_ID_ACS)
			return word_at(config, at + PCI_ACS_CTRL) & (PCI_ACS_RR | PCI_ACS_CR);
	}
	return false;
}

bool pcie_read_settings(const char *interface, const char *bus, struct pcie_settings *settings)
{
	struct text folder = folder_of(interface);
	struct config_space config = config_of(folder.s);
	unsigned at = express_capability(&config);
	unsigned control = word_at(&config, at + PCI_EXP_DEVCTL);

	if (!at || strcmp(address_of(&folder), bus) != 0)
		return false;
	*settings = (struct pcie_settings){ 128U << ((control & PCI_EXP_DEVCTL_READRQ) >> 12),
					    control & PCI_EXP_DEVCTL_RELAX_EN };
	for (folder = above(folder); is_pci(&folder); folder = above(folder)) {
		config = config_of(folder.s);
		settings->acs |= redirects(&config);
	}
	return true;
}
