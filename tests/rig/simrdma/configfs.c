// SPDX-License-Identifier: MIT OR GPL-2.0
/*
 * The vendors' folders in configfs. A folder holds no values, and finds its device by name at each
 * access, so either can outlive the other.
 */
#include "simrdma.h"

#define MAX_DEPTH 3

/* The first group is the one that mkdir made, and each of the others lies in the one before. */
struct folder {
	struct config_group groups[1 + MAX_DEPTH];
	struct config_item_type type;
};

static struct subsystem *subsystem_of(struct config_group *group)
{
	return container_of(group->cg_subsys, struct subsystem, configfs);
}

static struct simrdma *find_served(const struct subsystem *subsystem, const char *name)
{
	struct simrdma *sim = find_device(name);

	return sim && sim->model->configfs == subsystem ? sim : NULL;
}

static struct simrdma *device_of(struct config_item *item)
{
	const struct subsystem *subsystem = subsystem_of(to_config_group(item));
	unsigned int i;

	for (i = 0; i < subsystem->depth; i++)
		item = item->ci_parent;
	return find_served(subsystem, config_item_name(item));
}

ssize_t show_file(struct config_item *item, const struct vendor_file *file, char *buf)
{
	struct simrdma *sim;
	ssize_t size;

	mutex_lock(&devices_lock);
	sim = device_of(item);
	size = sim ? file->show(sim, file->attr.ca_name, buf) : -EINVAL;
	mutex_unlock(&devices_lock);
	return size;
}

ssize_t store_file(struct config_item *item, const struct vendor_file *file, const char *buf,
		   size_t len)
{
	struct simrdma *sim;
	int err = -EINVAL;

	mutex_lock(&devices_lock);
	sim = device_of(item);
	if (sim) {
		atomic_inc(&sim->writes);
		err = file->store(sim, file->attr.ca_name, buf);
	}
	mutex_unlock(&devices_lock);
	return err ?: len;
}

static const struct config_item_type empty_type = { .ct_owner = THIS_MODULE };

static void release_folder(struct config_item *item)
{
	kfree(container_of(to_config_group(item), struct folder, groups[0]));
}

static struct configfs_item_operations folder_ops = { .release = release_folder };

static void fill_folder(struct folder *folder, const struct subsystem *subsystem, const char *name)
{
	struct config_group *groups = folder->groups;
	unsigned int i;

	folder->type = subsystem->depth ? empty_type : *subsystem->files;
	folder->type.ct_item_ops = &folder_ops;
	config_group_init_type_name(&groups[0], name, &folder->type);
	for (i = 1; i <= subsystem->depth; i++) {
		config_group_init_type_name(&groups[i], subsystem->path[i - 1],
					    i == subsystem->depth ? subsystem->files : &empty_type);
		configfs_add_default_group(&groups[i], &groups[i - 1]);
	}
}

static struct config_group *make_folder(struct config_group *root, const char *name)
{
	struct subsystem *subsystem = subsystem_of(root);
	struct folder *folder = kzalloc(sizeof(*folder), GFP_KERNEL);
	bool served;

	if (!folder)
		return ERR_PTR(-ENOMEM);
	mutex_lock(&devices_lock);
	served = find_served(subsystem, name);
	if (served)
		atomic_inc(&subsystem->folders);
	mutex_unlock(&devices_lock);
	if (!served) {
		kfree(folder);
		return ERR_PTR(-ENODEV);
	}
	fill_folder(folder, subsystem, name);
	return &folder->groups[0];
}

static void drop_folder(struct config_group *root, struct config_item *item)
{
	config_item_put(item);
	atomic_dec(&subsystem_of(root)->folders);
	tidy_soon();
}

static struct configfs_group_operations root_ops = { .make_group = make_folder,
						     .drop_item = drop_folder };
static const struct config_item_type root_type = { .ct_owner = THIS_MODULE,
						   .ct_group_ops = &root_ops };

int offer_subsystem(struct subsystem *subsystem)
{
	int err;

	if (subsystem->registered)
		return 0;
	memset(&subsystem->configfs, 0, sizeof(subsystem->configfs));
	config_group_init_type_name(&subsystem->configfs.su_group, subsystem->name, &root_type);
	mutex_init(&subsystem->configfs.su_mutex);
	err = configfs_register_subsystem(&subsystem->configfs);
	subsystem->registered = !err;
	return err;
}

/* A folder that somebody left behind keeps the subsystem, as it would keep a real driver loaded. */
void withdraw_subsystem(struct subsystem *subsystem)
{
	if (!subsystem->registered || atomic_read(&subsystem->folders))
		return;
	configfs_unregister_subsystem(&subsystem->configfs);
	subsystem->registered = false;
}
