/* Inside compare/: whether JSON is a report that can be compared without misreading it. */
#ifndef TOOLS_COMPARE_SHAPE_H
#define TOOLS_COMPARE_SHAPE_H

#include "report/json.h"

/* Empty for a whole reply to `show`, of this release or an earlier one. */
struct text shape_problem(const json_t *shown);

#endif
