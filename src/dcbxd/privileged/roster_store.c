#include "dcbxd/privileged/roster_store.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "dcbxd/privileged/nic_process.h"
#include "kernel/files.h"
#include "util/alloc.h"
#include "util/hash.h"

static struct path path_of(const struct options *options)
{
	return options_kept_path(options, "ports", "json");
}

static uint64_t fingerprint_of(const char *path)
{
	struct text uuid = file_line(path);

	return uuid.len ? fingerprint(bytes_of_string(uuid.s)) : 0;
}

/* A copied disk brings /etc/machine-id along, but not the mainboard's UUID. */
struct machine roster_store_machine(void)
{
	return (struct machine){ fingerprint_of("/sys/class/dmi/id/product_uuid"),
				 fingerprint_of("/proc/sys/kernel/random/boot_id") };
}

struct bytes roster_store_load(const struct options *options)
{
	return kept_load(options, path_of(options).s, ROSTER_FILE_MAX);
}

static unsigned write_parts(const struct roster_store *store, const struct options *options)
{
	unsigned error =
		store->len < ROSTER_FILE_MAX ? make_directories(options->persist_dir) : EFBIG;

	return error ? error
		     : file_replace_durably(path_of(options).s,
					    (struct bytes){ store->parts, store->len });
}

static void save(struct roster_store *store, const struct options *options)
{
	unsigned error = write_parts(store, options);

	if (error && !store->error)
		log_line(&options->log, LEVEL_WARNING,
			 "cannot write the list of ports %s: %s; a restart will not remember "
			 "missing ports and hardware faults",
			 text_escaped(path_of(options).s).s, strerror((int)error));
	free(store->parts);
	*store = (struct roster_store){ .error = (uint16_t)error };
}

bool roster_store_serve(struct roster_store *store, const struct options *options,
			const struct message *request)
{
	struct bytes data = request->data;

	if (options->observe && request->type == MESSAGE_ROSTER)
		return true;
	if (request->type == MESSAGE_ROSTER_ASIDE) {
		kept_set_aside(options, path_of(options).s, data);
		return true;
	}
	if (data.len && store->len < ROSTER_FILE_MAX) {
		store->parts = resize(store->parts, store->len + data.len, 1);
		memcpy(store->parts + store->len, data.data, data.len);
		store->len += data.len;
	}
	if (request->error == EAGAIN)
		return true;
	save(store, options);
	return !store->error;
}
