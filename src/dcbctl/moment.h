/* A moment in the past, as an operator types it. */
#ifndef DCBCTL_MOMENT_H
#define DCBCTL_MOMENT_H

#include <stdbool.h>
#include <time.h>

/* A local time, with or without its date, or an age such as "90m". A time of day is the last such.
 */
bool moment_parse(const char *typed, time_t now, time_t *moment);

#endif
