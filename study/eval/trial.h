/* A trial is one version's part in an evaluation: where each treatment put its faults. */
#pragma once

#include "engine/methods/experiment.h"
#include "engine/rank/metrics.h"
#include "io/table/sink.h"

enum { OUTCOMES = CULPRIT_FAULT_NOT_IN_SPECTRUM + 1 };

extern const char *const outcome_names[OUTCOMES];
extern const char *const dedup_names[2];

/* The arrays are NULL unless the outcome is CULPRIT_RANKED. */
struct trial {
    culprit_outcome outcome;
    uint32_t tests, failing, faults, missing_faults;
    uint64_t lines; /* what percentages are of */
    struct zoom_figures zoom;
    char *program;
    struct placement *placements; /* as experiment_run() fills them */
    struct metrics *judged;       /* likewise; NULL under the usual conventions */
    struct metrics *metrics;      /* of each treatment, over its repeats */
};

/* Fills in the placements. */
MUST_CHECK culprit_status trial_run(struct trial *trial, const struct experiment *experiment,
                                    bool by_source_lines, culprit_spectrum *spectrum,
                                    culprit_error *error);

/* Of one of the placements. */
void trial_figures(struct metrics *out, const struct trial *trial, size_t index);

/* Replaces the placements with their metrics. */
MUST_CHECK culprit_status trial_measure(struct trial *trial, const struct experiment *experiment,
                                        culprit_error *error);
void trial_release(struct trial *trial);
void release_trial(void *trial); /* the same, for a visitor */

#define SCOPED_TRIAL(name) SCOPED(trial_release) struct trial name = {0}

/* A measured trial, as bytes for another process of the same build. */
void trial_pack(struct buffer *out, const struct trial *trial, size_t treatments);
MUST_CHECK culprit_status trial_unpack(struct trial *trial, struct span packed, size_t treatments,
                                       culprit_error *error);

MUST_CHECK culprit_status find_source_lines(uint64_t *out, const culprit_spectrum *spectrum,
                                            culprit_error *error);

/* Two cells: its formula and its deduplication. */
void put_treatment(struct rows *rows, const struct experiment *experiment, size_t treatment);

bool has_several_methods(const struct experiment *experiment);

/* Tells it from all the others, as ochiai+reduce+distinct does. */
const char *treatment_label(struct buffer *spare, const struct experiment *experiment,
                            size_t treatment);

/* People need no column "method" that is the same in every row, and a paper no such "dedup". */
void hide_constant_columns(struct sink *sink, const struct experiment *experiment);

/* How many trials had each outcome. */
struct outcome_counts {
    uint64_t versions[OUTCOMES];
    uint64_t missing_faults;
};

void outcome_counts_add(struct outcome_counts *counts, const struct trial *trial);
uint64_t outcome_counts_unranked(const struct outcome_counts *counts);

/* Says which versions and faults the figures leave out. */
void outcome_counts_report(const struct outcome_counts *counts);
