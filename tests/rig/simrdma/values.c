// SPDX-License-Identifier: MIT OR GPL-2.0
/* The settings behind the vendors' files: the driver's copy, and what the hardware runs. */
#include "simrdma.h"

/* Every name comes from this module's own tables, so the search ends. */
static int index_of(const struct simrdma *sim, const char *name)
{
	int i = 0;

	while (strcmp(sim->model->values[i].name, name))
		i++;
	return i;
}

static void keep(struct simrdma *sim, int index, int number)
{
	sim->copy[index] = number;
	if (!sim->model->staged)
		sim->hw[index] = number;
}

void power_on(struct simrdma *sim)
{
	const struct value *values = sim->model->values;
	int i;

	for (i = 0; values && values[i].name; i++)
		sim->copy[i] = sim->hw[i] = values[i].initial;
}

int read_value(const struct simrdma *sim, const char *name)
{
	return sim->copy[index_of(sim, name)];
}

int hardware_value(const struct simrdma *sim, const char *name)
{
	return sim->hw[index_of(sim, name)];
}

void reset_value(struct simrdma *sim, const char *name)
{
	int index = index_of(sim, name);

	keep(sim, index, sim->model->values[index].initial);
}

int write_value(struct simrdma *sim, const char *name, unsigned int number)
{
	int index = index_of(sim, name);
	const struct value *value = &sim->model->values[index];

	if (value->excess == MASKED)
		number &= value->max;
	if (number > value->max)
		return value->excess == IGNORED ? 0 : -EINVAL;
	keep(sim, index, number);
	if (value->clears)
		keep(sim, index_of(sim, value->clears), 0);
	return 0;
}
