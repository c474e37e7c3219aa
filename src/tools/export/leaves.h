/*
 * What schedulers are told of the leaves that a host is cabled to. A node's label and Slurm's file
 * both come from here, so they agree. No text of a neighbour's is passed on.
 */
#ifndef TOOLS_EXPORT_LEAVES_H
#define TOOLS_EXPORT_LEAVES_H

#include "report/json.h"

/* "leaves-" and a hash of the chassis IDs, which it sorts. Repeats make no difference. */
struct text leaves_name(const char **chassis_ids, size_t count);
/* Counts a RoCE port in `roles`, an object. Its role may be empty. */
void roles_count(json_t *roles, const char *role);
/* The role by which hosts are grouped: that with most ports, and of equals the first by name. */
const char *roles_main(json_t *roles);

#endif
