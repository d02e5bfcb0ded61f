/* Many techniques on one version, under each view of its tests. */
#pragma once

#include "engine/methods/method.h"
#include "engine/methods/recent_views.h"
#include "engine/rank/conventions.h"

struct experiment {
    const struct technique *techniques;
    size_t technique_count;
    culprit_dedup dedups[2];
    size_t dedup_count;
    enum ranks ranks;
    struct conventions conventions;

    /* Each of `repeats` random subsets has `sample` tests, at least one of them failing. A sample
     * of 0 means all tests. Subsets depend on the seed and the version's name, and nothing else. */
    uint64_t sample, seed;
    size_t repeats;

    struct recent_views
        *recent_views; /* may be NULL; it is for techniques that are all plain formulas */
};

/* A treatment is a technique under one deduplication. */
static inline size_t experiment_treatments(const struct experiment *experiment)
{
    return experiment->technique_count * experiment->dedup_count;
}

static inline size_t treatment_of(const struct experiment *experiment, size_t technique,
                                  size_t dedup)
{
    return technique * experiment->dedup_count + dedup;
}

static inline const char *treatment_name(const struct experiment *experiment, size_t treatment)
{
    return experiment->techniques[treatment / experiment->dedup_count].name;
}

static inline const struct technique *treatment_technique(const struct experiment *experiment,
                                                          size_t treatment)
{
    return &experiment->techniques[treatment / experiment->dedup_count];
}

static inline culprit_dedup treatment_dedup(const struct experiment *experiment, size_t treatment)
{
    return experiment->dedups[treatment % experiment->dedup_count];
}

/* Formulas do without the names of tests and components, but other ways to score read them. */
static inline bool experiment_needs_names(const struct experiment *experiment)
{
    for (size_t i = 0; i < experiment->technique_count; i++)
        if (experiment->techniques[i].score || experiment->techniques[i].models)
            return true;
    return false;
}

/* Each has an item at [treatment * repeats + repeat]. */
struct experiment_results {
    struct placement *placements;
    struct metrics *judged; /* NULL under the usual conventions, where placements say it all */
    uint64_t lines;         /* what percentages are of */
};

/* The spectrum needs a failing test, and a fault that the conventions can rank. It may get
 * warnings. */
MUST_CHECK culprit_status experiment_run(struct experiment_results out,
                                         const struct experiment *experiment,
                                         culprit_spectrum *spectrum, culprit_error *error);
