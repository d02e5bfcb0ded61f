/* A table for learning to rank: a row for each component, with its counts, a column for each
 * technique and each kind of evidence, and whether it is faulty. Every figure is finite. */
#pragma once

#include "study/techniques.h"

MUST_CHECK culprit_status study_wide_table(struct study *study, struct techniques *techniques,
                                           const culprit_rank_options *options,
                                           struct destination destination);
