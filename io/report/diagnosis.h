/* All that a report of one version shows: its rankings, and where its components are. */
#pragma once

#include "engine/methods/method.h"
#include "io/files/sources.h"

/* The texts of later failures are left out. */
enum { FAILURES_SHOWN_MAX = 200 };

struct spot {
    uint32_t file, function, line; /* NO_INDEX, NO_INDEX and 0 if unknown */
};

/* One technique's ranking under one deduplication, with the range of its colours. */
struct shaded_ranking {
    const culprit_counts *counts;
    culprit_ranking *ranking;
    uint32_t *tie_of_component; /* NULL if the ranking's classes are those of the counts */
    culprit_ranking *by_score;  /* if a method has reordered the formula's ranking */
    struct notes notes;         /* it may have none */
    struct placement placement; /* if the faults can be ranked */

    double coolest, hottest; /* the finite scores of components that a failing test ran */
    uint64_t suspects;       /* how many such components there are */
};

struct diagnosis {
    /* Set by the caller, with sources.root. */
    const culprit_spectrum *spectrum;
    const struct technique *techniques; /* of one method, besides any scores from elsewhere */
    size_t technique_count;
    const char *level;   /* that the page starts at; NULL for lines */
    culprit_dedup dedup; /* the one to show first */
    uint64_t lines;      /* what EXAM and RCC are percentages of */

    size_t dedups; /* that apply */
    culprit_counts *counts[2];
    struct shaded_ranking *rankings;
    struct spot *spots; /* of each component */
    struct sources sources;
    struct name_set functions;
    struct notes mutants;         /* the best of each line */
    struct sources stack_sources; /* other files that the failures name, such as the tests' */
};

MUST_CHECK culprit_status diagnosis_make(struct diagnosis *diagnosis, culprit_error *error);
void diagnosis_release(struct diagnosis *diagnosis);

static inline const struct shaded_ranking *diagnosis_ranking(const struct diagnosis *diagnosis,
                                                             size_t technique, culprit_dedup dedup)
{
    return &diagnosis->rankings[2 * technique + dedup];
}

/* From 0 to 1: by score, or under a method by rank. */
double heat_of_tie(const struct shaded_ranking *shaded, const struct tie *tie);

struct standing {
    const struct tie *tie;
    double score;
    double heat; /* -1 if no failing test ran the component */
    culprit_tally tally;
};

/* The ranking must not be empty. */
struct standing standing_of(const struct shaded_ranking *shaded, uint32_t component);

/* The file and line that a line of a failure's text names. The file is among the sources, or after
 * them among the stack's; NO_INDEX if it is neither. */
struct spot find_frame(const struct diagnosis *diagnosis, struct span text);

MUST_CHECK culprit_status write_version_page(const char *path, const struct diagnosis *diagnosis,
                                             culprit_error *error);
MUST_CHECK culprit_status write_version_workbook(const char *path,
                                                 const struct diagnosis *diagnosis,
                                                 culprit_error *error);
