/*
 * Groups the hosts that share a set of leaves, for a scheduler that keeps a job within one group.
 * A host whose set only lacks a leaf of a group's, or has strayed from it, belongs to that group.
 */
#ifndef TOOLS_COMPARE_TOPOLOGY_H
#define TOOLS_COMPARE_TOPOLOGY_H

#include "tools/compare/fleet.h"
#include "tools/render/failure.h"

/*
 * Prints Slurm's topology.conf for the RoCE ports that `word` means, or for NULL those of the role
 * that has most. It fails, and says why, if the file lacks a host or does not know its leaves.
 */
enum status fleet_print_slurm(FILE *out, struct fleet *fleet, const char *word);

#endif
