/* The groups of hosts that share their leaves, for a scheduler that keeps a job within one. */
#ifndef TOOLS_COMPARE_TOPOLOGY_H
#define TOOLS_COMPARE_TOPOLOGY_H

#include "tools/compare/fleet.h"
#include "tools/render/failure.h"

/*
 * Prints Slurm's topology.conf for the RoCE ports that `word` means, or for NULL those of the role
 * that has most. It fails, and says why, if the file lacks a host or has to guess its group.
 */
enum status fleet_print_slurm(FILE *out, struct fleet *fleet, const char *word);

#endif
