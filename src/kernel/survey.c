#include "kernel/survey.h"

#include "kernel/files.h"

static uint64_t statistic(const struct device *device, const char *name)
{
	uint64_t value = 0;

	file_number(text_of("/sys/class/net/%s/statistics/%s", device->name, name).s, &value);
	return value;
}

uint64_t survey_octets(struct device *device)
{
	return device_look_up(device)
		       ? 0
		       : statistic(device, "rx_bytes") + statistic(device, "tx_bytes");
}

void survey_take(struct device *device, struct survey *survey)
{
	*survey = (struct survey){ .octets = survey_octets(device) };
}
