/*
 * Reads the reports of many hosts as sites collect them: a file for each, a folder of such files,
 * or one stream, gzipped or not. In a stream they follow each other, stand in a JSON array, or have
 * their lines mixed under a prefix for each host. Only the reports that are under way are in
 * memory. Whatever should have been a report and is none is counted in the fleet.
 */
#ifndef TOOLS_COMPARE_INPUT_H
#define TOOLS_COMPARE_INPUT_H

#include "tools/compare/fleet.h"

/* `path` is a file, a folder, or "-" for standard input. */
void fleet_read(struct fleet *fleet, const char *path);

#endif
