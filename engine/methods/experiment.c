#include "engine/methods/experiment.h"

#include "base/random.h"
#include "engine/rank/counting.h"
#include "engine/rank/unreached.h"
#include "engine/runtime/parallel.h"

#include <xxhash.h>

/* More weightings than this would push each other's steps out of the cache. */
enum { VIEWS_PER_PASS_MAX = 32, LANES_WORTH_A_TASK = 16384 };

/* The worst that any method's limit of work did. */
struct early_stops {
    atomic_bool any;
    atomic_uint unexplained;
};

/* The views that one pass over the matrix counts: each repeat under each deduplication. */
struct pass {
    const struct experiment *experiment;
    size_t first_repeat, views;
    struct weights weights[VIEWS_PER_PASS_MAX];
    culprit_counts *counts[VIEWS_PER_PASS_MAX];
    bool is_known[VIEWS_PER_PASS_MAX]; /* from the recent views */
    size_t scorings_per_task;
    struct experiment_results results;
    struct early_stops *early_stops;
};

static void pass_release(struct pass *pass)
{
    for (size_t view = 0; view < pass->views; view++) {
        weights_release(&pass->weights[view]);
        culprit_counts_free(pass->counts[view]);
    }
}

/* Shuffles a subset to the front. Drawing again until one fails keeps all such subsets equally
 * likely, and takes about tests / failing draws in all. */
static void draw_sample(uint32_t *tests, const culprit_spectrum *spectrum, size_t size,
                        struct random *random)
{
    for (bool any_failed = false; !any_failed;) {
        for (size_t i = 0; i < size; i++) {
            const size_t other = i + random_below(random, spectrum->tests - i);
            const uint32_t test = tests[other];
            tests[other] = tests[i];
            tests[i] = test;
            any_failed |= spectrum->test_failed.items[test];
        }
    }
}

static void note_early_stop(struct early_stops *stops, uint32_t unexplained)
{
    stops->any = true;
    for (unsigned most = stops->unexplained; unexplained > most;)
        if (atomic_compare_exchange_weak(&stops->unexplained, &most, unexplained))
            break;
}

/* A view's placement by the first technique. Those by the others follow, this far apart. */
static struct placement *first_placement(const struct pass *pass, size_t view, size_t *stride)
{
    const struct experiment *experiment = pass->experiment;
    const size_t treatment = treatment_of(experiment, 0, view % experiment->dedup_count);
    *stride = experiment->dedup_count * experiment->repeats;
    return &pass->results.placements[treatment * experiment->repeats + pass->first_repeat +
                                     view / experiment->dedup_count];
}

static culprit_status take_result(const struct pass *pass, struct placement *placement,
                                  struct scoring *scoring, culprit_error *error)
{
    const struct experiment *experiment = pass->experiment;
    const culprit_spectrum *ranked = scoring->counts->spectrum;
    if (ranked->faults.places.count) {
        TRY(scoring_place_faults(placement, scoring, experiment->ranks, error));
    } else {
        *placement = placement_of_unranked(ranked);
        placement->positive = (uint32_t)scores_census(scoring->shown, 0).positive;
    }
    if (!pass->results.judged)
        return CULPRIT_OK;
    const struct judged_ranking ranking = {.scores = scoring->order,
                                           .placement = placement,
                                           .ranks = experiment->ranks,
                                           .lines = pass->results.lines,
                                           .source_lines = ranked->source_lines};
    return conventions_judge(&pass->results.judged[placement - pass->results.placements],
                             &experiment->conventions, ranking, error);
}

static culprit_status score_some(void *data, size_t task, unsigned worker, culprit_error *error)
{
    (void)worker;
    const struct pass *pass = data;
    const struct experiment *experiment = pass->experiment;
    const size_t techniques = experiment->technique_count;
    const size_t end = MIN((task + 1) * pass->scorings_per_task, pass->views * techniques);
    SCOPED_SCORING(scoring);
    for (size_t i = task * pass->scorings_per_task; i < end;) {
        const size_t number = i / techniques, first = i % techniques,
                     count = MIN(techniques - first, end - i);
        i += count;
        if (pass->is_known[number])
            continue;
        const struct view view = {.weights = &pass->weights[number],
                                  .counts = pass->counts[number]};
        size_t stride;
        struct placement *placements = first_placement(pass, number, &stride);
        if (count > 1)
            TRY(scorer_share_steps(&scoring.scorer, view.counts, error));
        for (size_t technique = first; technique < first + count; technique++) {
            TRY(technique_score(&scoring, &experiment->techniques[technique], view, error));
            if (scoring.stopped_early)
                note_early_stop(pass->early_stops, scoring.unexplained);
            TRY(take_result(pass, &placements[technique * stride], &scoring, error));
        }
    }
    return CULPRIT_OK;
}

static culprit_status run_pass(struct pass *pass, const culprit_spectrum *spectrum,
                               culprit_error *error)
{
    TRY(count_weighted(pass->counts, spectrum, pass->weights, pass->views, error));
    const size_t scorings = pass->views * pass->experiment->technique_count;
    if (!scorings)
        return CULPRIT_OK;
    const bool alone = parallel_workers(spectrum->context, scorings) == 1;
    pass->scorings_per_task =
        alone ? scorings : divide_up(LANES_WORTH_A_TASK, pass->counts[0]->classes.lanes);

    struct recent_views *recent = spectrum->groups ? NULL : pass->experiment->recent_views;
    struct row_hash keys[VIEWS_PER_PASS_MAX];
    for (size_t view = 0, stride; recent && view < pass->views; view++) {
        struct placement *placements = first_placement(pass, view, &stride);
        keys[view] = view_key(pass->counts[view]);
        pass->is_known[view] = recent_views_find(recent, keys[view], placements, stride);
    }
    TRY(parallel_run(spectrum->context, divide_up(scorings, pass->scorings_per_task), score_some,
                     pass, error));
    for (size_t view = 0, stride; recent && view < pass->views; view++) {
        const struct placement *placements = first_placement(pass, view, &stride);
        if (!pass->is_known[view])
            recent_views_add(recent, keys[view], placements, stride);
    }
    return CULPRIT_OK;
}

/* A sample may miss the failing tests that ran a fault, and then all of the tests must say. */
static culprit_status check_faults_are_reached(culprit_spectrum *spectrum,
                                               const culprit_counts *counts, bool is_sample,
                                               culprit_error *error)
{
    uint32_t unreached, example;
    TRY(count_unreached_faults(&unreached, &example, counts, error));
    return unreached ? warn_of_unreached_faults(spectrum, is_sample ? NULL : counts, error)
                     : CULPRIT_OK;
}

culprit_status experiment_run(struct experiment_results out, const struct experiment *experiment,
                              culprit_spectrum *spectrum, culprit_error *error)
{
    struct early_stops early_stops = {0};
    const bool sampled = experiment->sample && experiment->sample < spectrum->tests;
    SCOPED_FREE uint32_t *tests = sampled ? allocate(spectrum->tests, sizeof *tests) : NULL;
    TRY_MEMORY(tests || !sampled, error);
    for (uint32_t test = 0; sampled && test < spectrum->tests; test++)
        tests[test] = test;
    struct random random =
        random_branch(experiment->seed, XXH3_64bits(spectrum->name, strlen(spectrum->name)));

    const uint64_t view_bytes = (uint64_t)16 * spectrum->components +
                                (uint64_t)12 * (spectrum->rows + spectrum->tiled_rows);
    const uint64_t affordable =
        context_share(spectrum->context) / spectrum->context->threads / view_bytes;
    const size_t repeats_per_pass =
        MAX(MIN(affordable, VIEWS_PER_PASS_MAX) / experiment->dedup_count, 1);
    for (size_t first = 0; first < experiment->repeats; first += repeats_per_pass) {
        SCOPED(pass_release)
        struct pass pass = {.experiment = experiment,
                            .first_repeat = first,
                            .results = out,
                            .early_stops = &early_stops};
        const size_t end = MIN(first + repeats_per_pass, experiment->repeats);
        for (size_t repeat = first; repeat < end; repeat++) {
            if (sampled)
                draw_sample(tests, spectrum, experiment->sample, &random);
            for (size_t dedup = 0; dedup < experiment->dedup_count; dedup++)
                TRY(weights_init(&pass.weights[pass.views++], spectrum, tests, experiment->sample,
                                 experiment->dedups[dedup], error));
        }
        TRY(run_pass(&pass, spectrum, error));
        if (!first)
            TRY(check_faults_are_reached(spectrum, pass.counts[0], sampled, error));
    }
    return early_stops.any ? warn_of_early_stop(spectrum, early_stops.unexplained, error)
                           : CULPRIT_OK;
}
