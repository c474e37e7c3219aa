// SPDX-License-Identifier: MIT OR GPL-2.0
/* The files that the kernel's own mlx5 and bnxt_re drivers keep in debugfs. */
#include <linux/debugfs.h>

#include "simrdma.h"

static const char *name_of(const struct file *file)
{
	return file->f_path.dentry->d_name.name;
}

static ssize_t debug_read(struct file *file, char __user *to, size_t len, loff_t *at)
{
	char text[16];
	int size = scnprintf(text, sizeof(text), "%d\n",
			     read_value(file->private_data, name_of(file)));

	return simple_read_from_buffer(to, len, at, text, size);
}

static ssize_t debug_write(struct file *file, const char __user *from, size_t len, loff_t *at)
{
	struct simrdma *sim = file->private_data;
	unsigned int number;
	int err = kstrtouint_from_user(from, len, 0, &number);

	atomic_inc(&sim->writes);
	if (!err)
		err = write_value(sim, name_of(file), number);
	return err ?: len;
}

static const struct file_operations debug_ops = {
	.owner = THIS_MODULE,
	.open = simple_open,
	.read = debug_read,
	.write = debug_write,
};

/* A driver's devices share its folder, which the first of them makes. */
static struct dentry *add_bus_folder(const char *driver, const char *bus)
{
	struct dentry *known = debugfs_lookup(driver, NULL);
	struct dentry *dir = debugfs_create_dir(bus, known ?: debugfs_create_dir(driver, NULL));

	dput(known);
	return dir;
}

/* In this rig, a parent device is named after the address that ethtool reports. */
int add_debug_files(struct simrdma *sim)
{
	const struct debug_folder *folder = sim->model->debugfs;
	const struct value *value;
	struct dentry *dir;

	if (!folder)
		return 0;
	if (!sim->ib.dev.parent)
		return -EINVAL;
	dir = add_bus_folder(folder->driver, dev_name(sim->ib.dev.parent));
	if (IS_ERR(dir))
		return PTR_ERR(dir);
	sim->debug_dir = dir;
	dir = debugfs_create_dir(folder->name, dir);
	for (value = sim->model->values; value->name; value++) {
		if (!folder->except || strcmp(value->name, folder->except))
			debugfs_create_file(value->name, folder->mode, dir, sim, &debug_ops);
	}
	return 0;
}

void remove_debug_files(struct simrdma *sim)
{
	struct dentry *driver;

	if (!sim->debug_dir)
		return;
	driver = dget_parent(sim->debug_dir);
	debugfs_remove(sim->debug_dir);
	if (simple_empty(driver))
		debugfs_remove(driver);
	dput(driver);
}
