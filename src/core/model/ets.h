/* Arithmetic on ETS tables. Sets of classes and of priorities are bit masks. */
#ifndef CORE_MODEL_ETS_H
#define CORE_MODEL_ETS_H

#include "util/cursor.h"
#include "wire/dcb.h"

#define ETS_TOTAL 100

/* The classes that some priority in `priorities` maps to. Reserved numbers are left out. */
unsigned ets_classes_of(const struct ets_tables *ets, unsigned priorities);
unsigned ets_used_classes(const struct ets_tables *ets);
unsigned priorities_mapped_to(const uint8_t map[PRIORITY_COUNT], uint8_t target);
unsigned ets_priorities_in(const struct ets_tables *ets, uint8_t tc);
/* The classes whose algorithm is ETS, and what their shares total. */
unsigned ets_sharing_classes(const struct ets_tables *ets);
unsigned ets_total(const struct ets_tables *ets);

/* One class with the whole link. */
struct ets_tables ets_single_class(void);
/* All zeros, which is what some drivers show before a first write. */
bool ets_is_blank(const struct ets_tables *ets);
/* Whether this priority is in an ETS class with a share of 0. */
bool ets_starves(const struct ets_tables *ets, uint8_t priority);

/* Whether both schedule every priority alike, whatever the classes are numbered. */
bool ets_equivalent(const struct ets_tables *a, const struct ets_tables *b);

/* Moves the priorities of class 15 to a free strict class. False if none is free. */
bool ets_resolve_unlimited(struct ets_tables *ets);
/* Makes unused classes strict with no share; the used ones share what that frees. */
void ets_drop_unused(struct ets_tables *ets);
/* Drops unused classes and numbers the rest from 0, in their order. */
void ets_compact(struct ets_tables *ets);
/* The same, but each group's classes come before the next's. A class's first group counts. */
void ets_renumber(struct ets_tables *ets, const unsigned *groups, size_t group_count);
/* Gives each ETS class at least 1 %, at the cost of the largest. */
void ets_feed_starved(struct ets_tables *ets);
/* Scales the shares of the ETS classes to a total of 100; equal shares if they total 0. */
void ets_rescale(struct ets_tables *ets);
/* Of three classes or more, puts the one with the least share into another that is as lossless. */
void ets_merge_two(struct ets_tables *ets, uint8_t pfc);

#endif
