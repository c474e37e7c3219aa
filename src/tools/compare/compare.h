/*
 * Finds what stands out in a fleet. Ports are compared within their group, and the majority is
 * taken to be right. The result is the JSON that `dcbctl --json compare` prints.
 */
#ifndef TOOLS_COMPARE_COMPARE_H
#define TOOLS_COMPARE_COMPARE_H

#include "tools/compare/fleet.h"
#include "tools/render/page.h"

json_t *fleet_compare(struct fleet *fleet);
/* A line for each difference and each unreadable input, and one that sums up. */
void fleet_render(struct page *page, const json_t *result);

#endif
