/* Who uses a port, and what it carries. No call costs a firmware command per queue pair. */
#ifndef KERNEL_SURVEY_H
#define KERNEL_SURVEY_H

#include "core/model/survey.h"
#include "kernel/device.h"

/* Fills in all but `link_up`. What cannot be asked is listed as a user of the unknown kind. */
void survey_take(struct device *device, struct survey *survey);
/* The survey's `octets` alone. */
uint64_t survey_octets(struct device *device);

#endif
