/* All that a report of one version shows: its rankings, and where its components are. */
#pragma once

#include "engine/rank/counts.h"
#include "engine/rank/ranking.h"
#include "io/files/sources.h"

struct spot {
    uint32_t file, function, line; /* NO_INDEX, NO_INDEX and 0 if unknown */
};

/* One formula's ranking under one deduplication, with the range of its colours. */
struct shaded_ranking {
    const culprit_counts *counts;
    culprit_ranking *ranking;
    double coolest, hottest; /* the finite scores of components that a failing test ran */
};

struct diagnosis {
    /* Set by the caller, with sources.root. */
    const culprit_spectrum *spectrum;
    culprit_formula *const *formulas;
    size_t formula_count;
    culprit_dedup dedup; /* the one to show first */
    uint64_t lines;      /* what EXAM and RCC are percentages of */

    size_t dedups; /* that apply */
    culprit_counts *counts[2];
    struct shaded_ranking *rankings;
    struct spot *spots; /* of each component */
    struct sources sources;
    struct name_set functions;
};

MUST_CHECK culprit_status diagnosis_make(struct diagnosis *diagnosis, culprit_error *error);
void diagnosis_release(struct diagnosis *diagnosis);

static inline const struct shaded_ranking *diagnosis_ranking(const struct diagnosis *diagnosis,
                                                             size_t formula, culprit_dedup dedup)
{
    return &diagnosis->rankings[2 * formula + dedup];
}

/* From 0 to 1 by score, or -1 for a class that no failing test ran. */
double heat_of_class(const struct shaded_ranking *shaded, uint32_t class);

MUST_CHECK culprit_status write_version_page(const char *path, const struct diagnosis *diagnosis,
                                             culprit_error *error);
MUST_CHECK culprit_status write_version_workbook(const char *path,
                                                 const struct diagnosis *diagnosis,
                                                 culprit_error *error);
