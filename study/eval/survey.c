#include "study/eval/survey.h"

#include "study/eval/significance.h"
#include "study/eval/summary.h"

#include <math.h>

/* Zooming prunes columns, which changes what tests are distinct. Such a version is counted twice
 * with all its tests, and the second view is then dropped from the whole report. */
static culprit_status measure_version(void *data, size_t index, culprit_spectrum **spectrum,
                                      void *trial, culprit_error *error)
{
    (void)index;
    struct survey *survey = data;
    struct experiment experiment = survey->experiment;
    if (spectrum_is_zoomed(*spectrum) && outcome_of(*spectrum) == CULPRIT_RANKED &&
        !survey->starts_distinct) {
        experiment.dedups[1] = CULPRIT_DEDUP_NONE;
        survey->has_zoomed_version = true;
    }
    TRY(trial_run(trial, &experiment, survey->by_source_lines, *spectrum, error));
    return trial_measure(trial, &experiment, error);
}

static void drop_distinct_view(struct survey *survey)
{
    survey->experiment.dedup_count = 1;
    for (size_t i = 0; i < survey->trials.count; i++) {
        struct metrics *metrics = survey->trials.items[i].metrics;
        for (size_t t = 0; metrics && t < survey->experiment.technique_count; t++)
            metrics[t] = metrics[2 * t];
    }
    job_note("the report counts all tests, and not also distinct ones, since it holds a version "
             "from `strategy` dcc");
}

static culprit_status keep_trial(void *data, size_t index, void *result, culprit_error *error)
{
    (void)index;
    struct survey *survey = data;
    struct trial *trial = result;
    outcome_counts_add(&survey->outcomes, trial);
    TRY_MEMORY(vector_push(&survey->trials, *trial), error);
    *trial = (struct trial){0};
    return CULPRIT_OK;
}

culprit_status survey_run(struct survey *survey, const struct technique *techniques, size_t count,
                          culprit_error *error)
{
    survey->experiment = (struct experiment){.techniques = techniques,
                                             .technique_count = count,
                                             .dedups = {CULPRIT_DEDUP_NONE, CULPRIT_DEDUP_DISTINCT},
                                             .dedup_count = 2,
                                             .repeats = 1};
    const struct visitor visitor = {
        .needs_names = experiment_needs_names(&survey->experiment),
        .result_bytes = experiment_treatments(&survey->experiment) * sizeof(struct metrics),
        .produce = measure_version,
        .consume = keep_trial,
        .release = release_trial,
        .result_size = sizeof(struct trial),
    };
    TRY(corpus_visit(survey->corpus, &visitor, survey, error));
    if (survey->has_zoomed_version)
        drop_distinct_view(survey);
    return CULPRIT_OK;
}

void survey_release(struct survey *survey)
{
    for (size_t i = 0; i < survey->trials.count; i++)
        trial_release(&survey->trials.items[i]);
    free(survey->trials.items);
}

static culprit_status make_summary(culprit_table **out, const struct survey *survey,
                                   culprit_error *error)
{
    SCOPED(summary_release) struct summary summary = {.experiment = &survey->experiment};
    for (size_t i = 0; i < survey->trials.count; i++)
        TRY(summary_add(&summary, &survey->trials.items[i], error));
    const struct schema schema = summary_schema(&summary);
    SCOPED_ROWS(rows, &schema);
    TRY(summary_put_rows(&rows, &summary, error));
    return table_from_rows(out, &rows, error);
}

static culprit_status make_versions(culprit_table **out, const struct survey *survey,
                                    culprit_error *error)
{
    static const struct column columns[] = {
        TEXT_COLUMN("version"),      TEXT_COLUMN("program"),       TEXT_COLUMN("formula"),
        TEXT_COLUMN("dedup"),        TEXT_COLUMN("status"),        COUNT_COLUMN("tests"),
        COUNT_COLUMN("failing"),     COUNT_COLUMN("lines"),        REAL_COLUMN("exam_expected", 2),
        REAL_COLUMN("best_rank", 0), REAL_COLUMN("worst_rank", 0), REAL_COLUMN("expected_rank", 2),
    };
    static const enum metric shown[] = {METRIC_EXAM_EXPECTED, METRIC_BEST_RANK, METRIC_WORST_RANK,
                                        METRIC_EXPECTED_RANK};
    const struct schema schema = schema_of(columns, COUNT_OF(columns));
    SCOPED_ROWS(rows, &schema);
    for (size_t version = 0; version < survey->trials.count; version++) {
        const struct trial *trial = &survey->trials.items[version];
        for (size_t t = 0; t < experiment_treatments(&survey->experiment); t++) {
            rows_text(&rows, span_of(culprit_corpus_name(survey->corpus, version)));
            rows_text(&rows, span_of(trial->program));
            put_treatment(&rows, &survey->experiment, t);
            rows_text(&rows, span_of(outcome_names[trial->outcome]));
            rows_count(&rows, trial->tests);
            rows_count(&rows, trial->failing);
            rows_count(&rows, trial->lines);
            for (size_t m = 0; m < COUNT_OF(shown); m++)
                rows_real(&rows, trial->metrics ? trial->metrics[t].values[shown[m]] : NAN);
        }
    }
    return table_from_rows(out, &rows, error);
}

culprit_status survey_make_report(struct corpus_report *report, const struct survey *survey,
                                  culprit_error *error)
{
    report->dedups = survey->experiment.dedup_count;
    report->starts_distinct = survey->starts_distinct;
    TRY(make_summary(&report->summary, survey, error));
    return make_versions(&report->versions, survey, error);
}

/* Each plot has a table of its own, over which its p-values are corrected. Empties the pairs. */
static culprit_status make_contests(culprit_table **out, struct significance *significance,
                                    const culprit_context *context, culprit_error *error)
{
    static const struct column columns[] = {
        COUNT_COLUMN("a"),      COUNT_COLUMN("b"),      COUNT_COLUMN("wins"),
        COUNT_COLUMN("losses"), REAL_COLUMN("lead", 3), REAL_COLUMN("p", PROBABILITY_DECIMALS),
    };
    const struct schema schema = schema_of(columns, COUNT_OF(columns));
    const size_t dedups = significance->experiment->dedup_count;
    SCOPED_ROWS(rows, &schema);
    TRY(significance_test(significance, context, error));
    for (size_t i = 0; i < significance->pairs.count; i++) {
        const struct pair *pair = &significance->pairs.items[i];
        rows_count(&rows, pair->a / dedups);
        rows_count(&rows, pair->b / dedups);
        rows_count(&rows, pair->test.lower);
        rows_count(&rows, pair->test.higher);
        rows_real(&rows, pair->test.lead);
        rows_real(&rows, pair->p_holm);
    }
    significance->pairs.count = 0;
    return table_from_rows(out, &rows, error);
}

culprit_status survey_add_contests(struct corpus_report *report, const struct survey *survey,
                                   const culprit_context *context, culprit_error *error)
{
    SCOPED_SIGNIFICANCE(significance);
    TRY(significance_init(&significance, &survey->experiment, METRIC_EXPECTED_RANK, error));
    for (size_t i = 0; i < survey->trials.count; i++)
        TRY(significance_add(&significance, &survey->trials.items[i], error));
    for (size_t dedup = 0; dedup < report->dedups; dedup++) {
        TRY(pair_all(&significance, dedup, error));
        TRY(make_contests(&report->contests[dedup], &significance, context, error));
    }
    if (report->dedups == 1)
        return CULPRIT_OK;
    TRY(pair_dedups(&significance, error));
    return make_contests(&report->contests[2], &significance, context, error);
}
