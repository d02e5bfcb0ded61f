/* Ranking functions or files by their best line. The spectrum must have `groups`. */
#pragma once

#include "engine/rank/counts.h"
#include "engine/rank/scores.h"

/* Sets best[group] to the first of its components that score highest. */
MUST_CHECK culprit_status find_best_members(uint32_t *best, const culprit_spectrum *spectrum,
                                            struct scores *scores, culprit_error *error);

/* Gives each group the counts of that member. */
MUST_CHECK culprit_status counts_of_groups(culprit_counts **out, const culprit_counts *counts,
                                           const uint32_t *best, culprit_error *error);
