#include "kernel/vendor_script.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

/* udev takes the first file of a name, so an empty one or a link to /dev/null masks the rule. */
static bool rule_is_active(const char *rule)
{
	static const char *const folders[] = { "/etc", "/run", "/usr/lib", "/lib" };
	struct stat status;

	for (size_t i = 0; i < COUNT_OF(folders); i++) {
		if (stat(text_of("%s/udev/rules.d/%s", folders[i], rule).s, &status) == 0)
			return status.st_size > 0;
	}
	return false;
}

/* The file is read by a shell, so the last assignment counts, with or without quotes. */
static bool is_turned_off(const struct vendor_script *script)
{
	size_t key_len = strcspn(script->off, "=") + 1;
	FILE *file = fopen(script->settings, "re");
	char *line = NULL;
	size_t room = 0;
	bool off = false;

	while (file && getline(&line, &room, file) > 0) {
		const char *text = line + strspn(line, " \t");

		if (strncmp(text, script->off, key_len) == 0)
			off = text[key_len + strspn(text + key_len, "\"'")] == script->off[key_len];
	}
	free(line);
	if (file)
		fclose(file);
	return off;
}

bool vendor_script_runs(const struct vendor_script *script)
{
	return script && rule_is_active(script->rule) && !is_turned_off(script);
}
