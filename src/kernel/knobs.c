#include "kernel/knobs.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "kernel/files.h"

/* The most that a file of sysfs or configfs holds on most machines. */
#define CONTENT_SIZE 4096

struct content {
	char s[CONTENT_SIZE + 1];
};

/* A reading or a write of one of a driver's folders. */
struct access {
	const struct knob_folder *folder;
	struct text path;
	const struct nic_state *have;
	item_set items;
	struct nic_state *read; /* gets what is read */
	uint32_t number;	/* to be written */
};

static struct text path_of(const struct access *access, const char *file)
{
	return text_of("%s/%s", access->path.s, file);
}

static unsigned use_folder(const struct device *device, struct access access,
			   unsigned (*use)(void *access))
{
	const struct driver_names names = { device->name, device->bus, &access.have->rdma };

	access.path = driver_expand(access.folder->path, names);
	if (!access.folder->window || !nic_has_roce_device(access.have))
		return use(&access);
	return configfs_use(driver_expand(access.folder->window, names).s, use, &access);
}

static bool read_content(const struct access *access, const char *file, struct content *content)
{
	struct writer writer = writer_into((uint8_t *)content->s, CONTENT_SIZE);
	unsigned error = file_read(path_of(access, file).s, &writer);

	content->s[writer.len] = '\0';
	return !error || error == EFBIG;
}

static bool read_bits(const struct access *access, const struct knob *knob, uint32_t *bits)
{
	uint64_t value;

	*bits = 0;
	for_each_priority(p) {
		if (!file_number(text_of("%s/%u", path_of(access, knob->file).s, p).s, &value))
			return false;
		*bits |= value ? BIT(p) : 0;
	}
	return true;
}

/* Rules for single addresses are on lines of their own, as in "src_ip=10.0.0.1,tclass=32". */
static bool read_labelled(const struct access *access, const struct knob *knob, uint32_t *number)
{
	static const char rule[] = ",tclass=";
	struct content content;
	const char *digits;
	char *end;

	if (!read_content(access, knob->file, &content))
		return false;
	for (const char *at = strstr(content.s, rule); at; at = strstr(at + 1, rule))
		access->read->ruled_dscps |=
			1ULL << (strtoul(at + strlen(rule), NULL, 10) >> 2) % DSCP_COUNT;
	digits = strstr(content.s, knob->label);
	digits = digits ? digits + strlen(knob->label) : content.s;
	*number = (uint32_t)strtol(digits, &end, 10);
	if (end == digits)
		*number = UNSET;
	return true;
}

static bool read_knob(const struct access *access, const struct knob *knob, uint32_t *number)
{
	uint64_t value = 0;

	if (knob->per_priority)
		return read_bits(access, knob, number);
	if (knob->label)
		return read_labelled(access, knob, number);
	if (!file_number(path_of(access, knob->file).s, &value))
		return false;
	*number = (uint32_t)value;
	return value < MIXED;
}

/* Replaces the driver's copy with the hardware's value, if the summary has a line for it. */
static void take_from_summary(const char *summary, const struct knob *knob, uint32_t *number)
{
	static const char *const words_for_0[] = { "Disabled", "Not-ECT", "DCQCN-D" };
	const char *line = strstr(summary, text_of("(%s)", knob->file).s);
	const char *value = line ? strstr(line, ": ") : NULL;
	char *end;

	if (!value)
		return;
	value += strlen(": ");
	*number = (uint32_t)strtoul(value, &end, 0);
	if (end != value)
		return;
	*number = 1;
	for (size_t i = 0; i < COUNT_OF(words_for_0); i++) {
		if (strncmp(value, words_for_0[i], strlen(words_for_0[i])) == 0)
			*number = 0;
	}
}

/*
 * Lockdown lasts until the next boot, and each refusal is logged, so the answer is kept. A
 * container may lack securityfs, and then only a change of mode that changes nothing can tell.
 */
static bool is_locked_down(struct nic_state *state, const char *path, mode_t mode)
{
	struct text level;

	if (state->locked_down)
		return true;
	level = file_line("/sys/kernel/security/lockdown");
	state->locked_down =
		level.len ? !strstr(level.s, "[none]") : chmod(path, mode) < 0 && errno == EPERM;
	return state->locked_down;
}

/* Under lockdown debugfs takes no write, and opens only the files that are marked as read-only. */
static bool may_open(const struct access *access, const struct knob *knob)
{
	struct text path = path_of(access, knob->file);
	struct stat status;

	if (!access->folder->in_debugfs)
		return true;
	if (stat(path.s, &status) < 0)
		return false;
	if (!is_locked_down(access->read, path.s, status.st_mode & ALLPERMS))
		return true;
	access->read->locked |= ITEM_BIT(knob->item);
	return !(status.st_mode & S_IWUSR);
}

static unsigned read_folder(void *context)
{
	const struct access *access = context;
	struct content summary;
	uint32_t number;

	summary.s[0] = '\0';
	if (access->folder->commit && !read_content(access, access->folder->commit, &summary))
		return ENOENT;
	for_each_knob(knob, access->folder) {
		if (!(access->items & ~access->read->settings.has & ITEM_BIT(knob->item)) ||
		    (knob->only_with && !strstr(summary.s, knob->only_with)) ||
		    !may_open(access, knob) || !read_knob(access, knob, &number))
			continue;
		if (knob->in_commit)
			take_from_summary(summary.s, knob, &number);
		setting_store_number(&access->read->settings, knob->item, number);
	}
	return 0;
}

/* NULL if the folder has none of these items. */
static const struct knob *knob_among(const struct knob_folder *folder, item_set items)
{
	for_each_knob(knob, folder) {
		if (items & ITEM_BIT(knob->item))
			return knob;
	}
	return NULL;
}

void knobs_read(const struct device *device, item_set items, struct nic_state *state)
{
	state->locked = state->ruled_dscps = 0;
	for_each_folder(folder, device->driver)
	{
		if (knob_among(folder, items & ~state->settings.has))
			use_folder(device, (struct access){ folder, .have = state, items, state },
				   read_folder);
	}
}

/* Only the files that differ: one driver answers EPERM to enabling what is enabled. */
static unsigned write_bits(const struct access *access, const struct knob *knob, unsigned bits,
			   unsigned had)
{
	unsigned error = 0;

	for_each_priority(p) {
		if (!error && (bits ^ had) & BIT(p))
			error = file_set(text_of("%s/%u", path_of(access, knob->file).s, p).s,
					 bits & BIT(p) ? "1" : "0");
	}
	return error;
}

/* As the file's owner we may change its mode, which spares us CAP_DAC_OVERRIDE. */
static unsigned write_number(const struct access *access, const struct knob *knob, uint32_t number)
{
	struct text path = path_of(access, knob->file);
	unsigned error;

	if (access->folder->marked_read_only)
		chmod(path.s, S_IRUSR | S_IWUSR);
	error = file_set(path.s,
			 number == UNSET
				 ? "-1"
				 : text_of(access->folder->hexadecimal ? "%#x" : "%u", number).s);
	return error == EINVAL && knob->may_decline ? EOPNOTSUPP : error;
}

/* A commit clears the hardware's marks that it is not given, so it is given all of them again. */
static unsigned commit(const struct access *access, const struct knob *written)
{
	const struct nic_state *have = access->have;

	for_each_knob(knob, access->folder) {
		if (knob != written && have->settings.has & ITEM_BIT(knob->item))
			write_number(access, knob, have->settings.number[knob->item]);
	}
	return file_set(path_of(access, access->folder->commit).s, "1");
}

static unsigned write_knob(void *context)
{
	const struct access *access = context;
	const struct knob *knob = knob_among(access->folder, access->items);
	unsigned error = knob->per_priority ? write_bits(access, knob, access->number,
							 access->have->settings.number[knob->item])
					    : write_number(access, knob, access->number);

	return error || !access->folder->commit ? error : commit(access, knob);
}

unsigned knobs_write(const struct device *device, const struct nic_write *write,
		     const struct nic_state *have)
{
	unsigned error = ENOENT;

	for_each_folder(folder, device->driver)
	{
		struct access access = { folder, .have = have, ITEM_BIT(write->item),
					 .number = write->number };

		if (error == ENOENT && knob_among(folder, access.items))
			error = use_folder(device, access, write_knob);
	}
	return error;
}
