// SPDX-License-Identifier: MIT OR GPL-2.0
/* tc/1/traffic_class, with which NVIDIA's own driver forces a class on every queue pair. */
#include "simrdma.h"

static struct simrdma *owner_of(struct kobject *port_dir)
{
	return container_of(port_dir->parent->parent, struct simrdma, ib.dev.kobj);
}

static ssize_t traffic_class_show(struct kobject *dir, struct kobj_attribute *attr, char *buf)
{
	int class = read_value(owner_of(dir), attr->attr.name);
	int at = class < 0 ? 0 : sysfs_emit(buf, "Global tclass=%d\n", class);

	return at + sysfs_emit_at(buf, at, "%s", owner_of(dir)->rule);
}

static ssize_t traffic_class_store(struct kobject *dir, struct kobj_attribute *attr,
				   const char *buf, size_t len)
{
	struct simrdma *sim = owner_of(dir);
	int class;

	atomic_inc(&sim->writes);
	if (strstr(buf, "_ip="))
		return strscpy(sim->rule, buf, sizeof(sim->rule)) < 0 ? -EINVAL : len;
	if (kstrtoint(buf, 0, &class))
		return -EINVAL;
	if (class != -1)
		return write_value(sim, attr->attr.name, class) ?: len;
	reset_value(sim, attr->attr.name);
	return len;
}
static struct kobj_attribute class_file = __ATTR_RW(traffic_class);

int add_class_file(struct ib_device *ib)
{
	struct simrdma *sim = sim_of(ib);

	if (!sim->model->forced_class)
		return 0;
	sim->tc_dir = kobject_create_and_add("tc", &ib->dev.kobj);
	if (sim->tc_dir)
		sim->tc_port_dir = kobject_create_and_add(__stringify(PORT), sim->tc_dir);
	return sim->tc_port_dir ? sysfs_create_file(sim->tc_port_dir, &class_file.attr) : -ENOMEM;
}

void remove_class_file(struct simrdma *sim)
{
	kobject_put(sim->tc_port_dir);
	kobject_put(sim->tc_dir);
}
