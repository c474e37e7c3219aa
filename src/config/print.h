/* A policy back to text that reads as the same policy. */
#ifndef CONFIG_PRINT_H
#define CONFIG_PRINT_H

#include <stdio.h>

#include "config/config.h"

/* One `port` section, with the keys that differ from their defaults. `driver` may be NULL. */
void policy_print(FILE *out, const char *title, const char *driver,
		  const struct port_policy *policy);
/* Wraps printable text into lines of comment. */
void policy_print_comment(FILE *out, const char *text);
/*
 * What each name or glob in the policy comes to once the sections that cover it are merged, with
 * what a profile implies as comments. With `names`, what those ports come to instead.
 */
void config_print(FILE *out, const struct config *config, char *const *names, size_t name_count);

#endif
