#include "core/model/optics.h"

const char *gauge_name(enum gauge_kind kind)
{
	static const char *const names[GAUGE_COUNT] = { "temperature", "sent_light",
							"received_light" };

	return names[kind];
}

/* In tenths of a decibel above one unit. Linking libm for this would cost the daemon memory. */
static int tenths_of_decibel(int32_t units)
{
	const double step = 1.0232929922807541;
	double bound = 1.0115794542598986; /* half a step */
	int tenths = 0;

	for (; bound < units; tenths++)
		bound *= step;
	return tenths;
}

double gauge_value(enum gauge_kind kind, int32_t units)
{
	return kind == GAUGE_TEMPERATURE ? units / 256.0 : (tenths_of_decibel(units) - 400) / 10.0;
}

struct text describe_gauge_value(enum gauge_kind kind, int32_t units)
{
	return text_of("%.1f %s", gauge_value(kind, units),
		       kind == GAUGE_TEMPERATURE ? "C" : "dBm");
}

enum threshold gauge_passes(const struct gauge *gauge)
{
	for (enum threshold high = HIGH_ALARM; high < THRESHOLD_COUNT; high += 2) {
		if (gauge->limit[high] <= gauge->limit[high + 1])
			continue;
		if (gauge->highest > gauge->limit[high])
			return high;
		if (gauge->lowest < gauge->limit[high + 1])
			return high + 1;
	}
	return THRESHOLD_COUNT;
}
