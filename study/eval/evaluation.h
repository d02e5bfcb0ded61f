/* What eval and compare share: an experiment made from their options, and its trials. Those come
 * from this process, from the other shards of a cluster, or from the files of earlier runs. */
#pragma once

#include "study/eval/results.h"
#include "study/plot_requests.h"
#include "study/techniques.h"

#define NO_BASELINE SIZE_MAX

struct evaluation {
    struct study study;
    culprit_eval_options options;
    struct sink sink;

    struct techniques techniques;
    struct experiment experiment;
    size_t baseline;    /* a technique's position */
    enum metric metric; /* that is compared, or pivoted */
    bool by_source_lines;
    struct buffer settings; /* as put_options() writes them */
    struct plot_requests plots;
    struct zooming zooming;
    struct saved_results *results; /* in place of the corpus */
};

/* Checks all that eval and compare have in common, and reads no version yet. */
MUST_CHECK culprit_status evaluation_begin(struct evaluation *evaluation, culprit_context *context,
                                           const culprit_input *input,
                                           const culprit_eval_options *options,
                                           struct destination destination, culprit_error *error);

/* Opens the corpus, or reads the results, and completes the experiment. */
MUST_CHECK culprit_status evaluation_open(struct evaluation *evaluation);
void evaluation_release(struct evaluation *evaluation);

#define SCOPED_EVALUATION(name) SCOPED(evaluation_release) struct evaluation name = {0}

/* Whether this process only works for the first of its cluster. */
static inline bool evaluation_is_follower(const struct evaluation *evaluation)
{
    return evaluation->options.cluster && evaluation->study.input.shard > 1;
}

static inline bool evaluation_replays(const struct evaluation *evaluation)
{
    return evaluation->study.reading.reshaping.zooming;
}

/* Calls `take` with each measured trial, in the versions' order. On a follower it never does.
 * The plots are written after the last. */
typedef culprit_status trial_function(void *job, const struct trial *trial, culprit_error *error);
MUST_CHECK culprit_status evaluation_each_trial(struct evaluation *evaluation, trial_function *take,
                                                void *job);

/* Under the usual conventions, the default metric is the expected rank. */
const char *evaluation_metric_name(char spare[METRIC_NAME_BYTES],
                                   const struct evaluation *evaluation);
