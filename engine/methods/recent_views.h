/* Where the formulas put the faults, in the views that were scored last.
 *
 * That depends only on the classes' counts and sizes and on which are faulty. Mutants of one line
 * often agree in all of that, so only the first needs scoring. Threads may share this. */
#pragma once

#include "engine/rank/counts.h"
#include "engine/rank/placement.h"

struct recent_views;

/* Each view has a placement for each formula. NULL if memory ran out. */
MUST_CHECK struct recent_views *recent_views_new(size_t formulas);
void recent_views_free(struct recent_views *views);

struct row_hash view_key(const culprit_counts *counts);

/* The placements are `stride` apart. Finding gives false, and leaves them alone, if it is not
 * there. */
bool recent_views_find(struct recent_views *views, struct row_hash key, struct placement *out,
                       size_t stride);
void recent_views_add(struct recent_views *views, struct row_hash key,
                      const struct placement *placements, size_t stride);
