#include "dcbctl/moment.h"

#include <stdlib.h>
#include <string.h>

#include "util/bits.h"

#define AGE_DIGITS_MAX 6

static bool parse_age(const char *typed, time_t now, time_t *moment)
{
	static const char units[] = "smhd";
	static const time_t seconds[] = { 1, 60, 3600, 86400 };
	size_t digits = strspn(typed, "0123456789");
	const char *unit = typed[digits] ? strchr(units, typed[digits]) : NULL;

	if (!digits || digits > AGE_DIGITS_MAX || !unit || typed[digits + 1])
		return false;
	*moment = now - (time_t)smaller((uint64_t)(strtol(typed, NULL, 10) * seconds[unit - units]),
					(uint64_t)now);
	return true;
}

/* The forms without a year are those that `dcbctl history` prints. */
bool moment_parse(const char *typed, time_t now, time_t *moment)
{
	static const struct form {
		const char *format;
		int days_back, years_back; /* for a moment that would be in the future */
	} forms[] = {
		{ "%H:%M", 1 },
		{ "%T", 1 },
		{ "%m-%d %H:%M", 0, 1 },
		{ "%m-%d %T", 0, 1 },
		{ "%F" },
		{ "%F %H:%M" },
		{ "%F %T" },
		{ "%FT%H:%M" },
		{ "%FT%T" },
		{ "@%s" },
	};

	for (const struct form *form = forms; form < forms + COUNT_OF(forms); form++) {
		struct tm local;
		const char *end;
		int day;

		localtime_r(&now, &local);
		local.tm_hour = local.tm_min = local.tm_sec = 0;
		end = strptime(typed, form->format, &local);
		if (!end || *end)
			continue;
		local.tm_isdst = -1;
		day = local.tm_mday;
		*moment = mktime(&local);
		if (local.tm_mday != day)
			return false;
		if (*moment > now) {
			local.tm_mday -= form->days_back;
			local.tm_year -= form->years_back;
			local.tm_isdst = -1;
		}
		*moment = mktime(&local);
		return *moment >= 0;
	}
	return parse_age(typed, now, moment);
}
