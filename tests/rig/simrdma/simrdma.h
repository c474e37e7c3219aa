/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * Virtual RDMA devices for a test VM. Each has one port on a netdev, behind the kernel's real RDMA
 * core, and the files and counters of one vendor's driver. None has a data path.
 */
#ifndef SIMRDMA_H
#define SIMRDMA_H

#include <linux/configfs.h>
#include <linux/module.h>
#include <rdma/ib_verbs.h>

#define PORT 1
#define MAX_VALUES 8
#define MAX_COUNTERS 8

/* What a write does with a number above the value's maximum. */
enum excess { REFUSED, MASKED, IGNORED };

/* A setting of the hardware, under the name of the vendor's file. */
struct value {
	const char *name;
	int initial, max;
	enum excess excess;
	const char *clears; /* A write also sets the value of this name to 0. */
};

/* The folder DRIVER/BUS/NAME in debugfs, with a file for each value. */
struct debug_folder {
	const char *driver, *name;
	umode_t mode;
	const char *except; /* The value of this name has its file elsewhere. */
};

/* A driver's folder in configfs, in which mkdir makes a folder for a device. */
struct subsystem {
	const char *name;
	const char *const *path; /* These folders lead from the device's folder to its files. */
	unsigned int depth;
	const struct config_item_type *files;

	struct configfs_subsystem configfs;
	atomic_t folders;
	bool registered;
};

/* The lists of values and of counters end at the first entry without a name. */
struct model {
	const char *name;
	const struct value *values;
	const struct rdma_stat_desc *counters;
	const struct debug_folder *debugfs;
	struct subsystem *configfs;
	enum { ROCE, IWARP, RAW_ETHERNET, INFINIBAND } protocol;
	bool device_counters, forced_class, service_profile;
	bool staged; /* Writes reach only the driver's copy, until they are applied. */
};

struct simrdma {
	struct ib_device ib;
	struct list_head node;
	struct net_device *netdev;
	const struct model *model;
	bool held_down, announced_active;

	int copy[MAX_VALUES], hw[MAX_VALUES];
	u64 counts[MAX_COUNTERS];
	char rule[64]; /* for single addresses, in the traffic_class file */
	atomic_t writes;

	struct dentry *debug_dir;
	struct kobject *tc_dir, *tc_port_dir;
};

static inline struct simrdma *sim_of(struct ib_device *ib)
{
	return container_of(ib, struct simrdma, ib);
}

/* module.c. A device that was found stays only while the lock is held. */
extern struct mutex devices_lock;
struct simrdma *find_device(const char *name);
void tidy_soon(void);

/* models.c */
const struct model *find_model(const char *name);

/* device.c */
struct simrdma *create_device(const char *name, struct net_device *netdev,
			      const struct model *model);
void destroy_device(struct simrdma *sim);
void announce_state(struct simrdma *sim);

/* values.c */
void power_on(struct simrdma *sim);
int read_value(const struct simrdma *sim, const char *name);
int hardware_value(const struct simrdma *sim, const char *name);
int write_value(struct simrdma *sim, const char *name, unsigned int number);
void reset_value(struct simrdma *sim, const char *name);

/* counters.c */
void add_counters(struct simrdma *sim);
int set_counter(struct simrdma *sim, const char *name, u64 count);

/* debugfs.c, tclass.c */
int add_debug_files(struct simrdma *sim);
void remove_debug_files(struct simrdma *sim);
int add_class_file(struct ib_device *ib);
void remove_class_file(struct simrdma *sim);

/* configfs.c */
struct vendor_file {
	struct configfs_attribute attr;
	ssize_t (*show)(struct simrdma *sim, const char *name, char *buf);
	int (*store)(struct simrdma *sim, const char *name, const char *buf);
};
ssize_t show_file(struct config_item *item, const struct vendor_file *file, char *buf);
ssize_t store_file(struct config_item *item, const struct vendor_file *file, const char *buf,
		   size_t len);
int offer_subsystem(struct subsystem *subsystem);
void withdraw_subsystem(struct subsystem *subsystem);

/* configfs does not tell a handler which file it serves, so each file needs a pair of its own. */
#define VENDOR_FILE(name, reader, writer) \
	static struct vendor_file name##_file; \
	static ssize_t name##_show(struct config_item *item, char *buf) \
	{ \
		return show_file(item, &name##_file, buf); \
	} \
	static ssize_t name##_store(struct config_item *item, const char *buf, size_t len) \
	{ \
		return store_file(item, &name##_file, buf, len); \
	} \
	static struct vendor_file name##_file = { \
		.attr = { .ca_name = #name, \
			  .ca_owner = THIS_MODULE, \
			  .ca_mode = 0644, \
			  .show = name##_show, \
			  .store = name##_store }, \
		.show = reader, \
		.store = writer, \
	}

/* broadcom.c, intel.c, knobs.c, verbs.c */
extern struct subsystem broadcom_subsystem, intel_subsystem;
extern const struct attribute_group sim_group;
extern const struct ib_device_ops idle_verbs;

#endif
