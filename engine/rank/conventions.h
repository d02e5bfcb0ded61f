/* The ways in which papers differ when they turn a ranking into figures. docs/conventions.md says
 * which paper has which. All zeros are culprit's own, which metrics.h computes more quickly. */
#pragma once

#include "engine/rank/metrics.h"

#define TIE_RULES "expected|best|worst|middle"
enum tie_rule { TIES_EXPECTED, TIES_BEST, TIES_WORST, TIES_MIDDLE };

#define FAULT_CHOICES "first|median|last"
enum fault_choice { FAULT_FIRST, FAULT_MEDIAN, FAULT_LAST };

/* A figure of the first `size` components of a ranking. */
#define CUTOFF_KINDS "top|precision|recall"
struct cutoff {
    enum { CUTOFF_TOP, CUTOFF_PRECISION, CUTOFF_RECALL } kind;
    uint32_t size;
};

struct conventions {
    enum tie_rule ties;
    enum fault_choice fault;
    bool
        ranks_missing; /* a fault outside the spectrum is in the middle of the other source lines */
    struct cutoff cutoffs[METRICS - METRIC_CUTOFFS];
    size_t cutoff_count;
};

static inline bool conventions_are_usual(const struct conventions *conventions)
{
    return !conventions->ties && !conventions->fault && !conventions->ranks_missing &&
           !conventions->cutoff_count;
}

enum { METRIC_NAME_BYTES = 24 };

/* Such as "rcc" or "recall20". */
const char *metric_name(char spare[METRIC_NAME_BYTES], const struct conventions *conventions,
                        enum metric metric);

/* Finds the metric that an option names. A cutoff that is not there yet is added. */
MUST_CHECK culprit_status conventions_find_metric(enum metric *out, struct conventions *conventions,
                                                  const char *option, struct span name,
                                                  culprit_error *error);

/* Whether a summary has its sum, a number of versions, in place of its mean. */
bool metric_counts_versions(const struct conventions *conventions, enum metric metric);

/* What is judged: a ranking, and the placement that place_faults() gave of it. If no fault is in
 * the spectrum, the placement is that of the unranked lines. */
struct judged_ranking {
    struct scores *scores;
    const struct placement *placement;
    enum ranks ranks;
    uint64_t lines; /* what percentages are of */
    uint64_t source_lines;
};

MUST_CHECK culprit_status conventions_judge(struct metrics *out,
                                            const struct conventions *conventions,
                                            struct judged_ranking ranking, culprit_error *error);

/* Of the source lines that are no components, as one tie. The spectrum must know its source lines.
 */
struct placement placement_of_unranked(const culprit_spectrum *spectrum);
