#include "study/eval/versions.h"

#include "study/cluster.h"
#include "study/eval/replay.h"
#include "study/eval/settings.h"

#include <math.h>

static const struct column columns[] = {
    TEXT_COLUMN("version", IN_PAPER),
    TEXT_COLUMN("formula", IN_PAPER),
    TEXT_COLUMN("dedup", IN_PAPER),
    TEXT_COLUMN("status"),
    COUNT_COLUMN("components"),
    COUNT_COLUMN("best_rank"),
    COUNT_COLUMN("worst_rank"),
    COUNT_COLUMN("dense_rank", NOT_IN_PLAIN),
    REAL_COLUMN("expected_rank", 2, IN_PAPER),
    COUNT_COLUMN("positive", NOT_IN_PLAIN),
    REAL_COLUMN("exam_best", 2),
    REAL_COLUMN("exam_worst", 2),
    REAL_COLUMN("rcc", 2),
    REAL_COLUMN("exam_expected", 2, NOT_IN_PLAIN),
    REAL_COLUMN("wasted_effort", 2, NOT_IN_PLAIN),
    REAL_COLUMN("mean_rank", 2, NOT_IN_PLAIN),
    REAL_COLUMN("last_rank", 2, NOT_IN_PLAIN),
    REAL_COLUMN("average_precision", 3, NOT_IN_PLAIN),
    COUNT_COLUMN("faults", NOT_IN_PLAIN),
    COUNT_COLUMN("missing_faults", NOT_IN_PLAIN),
    TEXT_COLUMN("program", NOT_IN_PLAIN),
    COUNT_COLUMN("sample"),
};

enum { PLACEMENT_CELLS = 13, ROW_BYTES_GUESS = 250 };

struct listing_job {
    struct evaluation *evaluation;
    struct names settings;       /* of each technique */
    enum metric judged[METRICS]; /* the further columns under other conventions than the usual */
    size_t judged_count;
};

static void listing_job_release(struct listing_job *job)
{
    names_release(&job->settings);
}

static void put_placement(struct rows *rows, const struct placement *placement,
                          const struct metrics *metrics)
{
    static const enum metric rest[] = {
        METRIC_EXAM_BEST,     METRIC_EXAM_WORST, METRIC_RCC,       METRIC_EXAM_EXPECTED,
        METRIC_WASTED_EFFORT, METRIC_MEAN_RANK,  METRIC_LAST_RANK, METRIC_AVERAGE_PRECISION};
    rows_count(rows, (uint64_t)metrics->values[METRIC_BEST_RANK]);
    rows_count(rows, (uint64_t)metrics->values[METRIC_WORST_RANK]);
    rows_count(rows, placement->dense);
    rows_real(rows, metrics->values[METRIC_EXPECTED_RANK]);
    rows_count(rows, placement->positive);
    for (size_t i = 0; i < COUNT_OF(rest); i++)
        rows_real(rows, metrics->values[rest[i]]);
}

static culprit_status list_version(void *data, size_t index, culprit_spectrum **loaded,
                                   void *result, culprit_error *error)
{
    (void)index;
    const struct listing_job *job = data;
    const struct evaluation *evaluation = job->evaluation;
    const struct experiment *experiment = &evaluation->experiment;
    culprit_spectrum *spectrum = *loaded;
    SCOPED_TRIAL(trial);
    TRY(trial_run(&trial, experiment, evaluation->by_source_lines, spectrum, error));

    struct piece *piece = result;
    struct rows *rows = &piece->rows;
    *piece = piece_for(&evaluation->sink);
    for (size_t i = 0; i < experiment_treatments(experiment) * experiment->repeats; i++) {
        rows_text(rows, span_of(spectrum->name));
        put_treatment(rows, experiment, i / experiment->repeats);
        rows_text(rows, span_of(outcome_names[trial.outcome]));
        rows_count(rows, spectrum_as_ranked(spectrum)->components);
        struct metrics metrics;
        if (trial.placements) {
            trial_figures(&metrics, &trial, i);
            put_placement(rows, &trial.placements[i], &metrics);
        }
        for (size_t cell = 0; !trial.placements && cell < PLACEMENT_CELLS; cell++)
            rows_blank(rows);
        rows_count(rows, trial.faults);
        rows_count(rows, trial.missing_faults);
        rows_text(rows, span_of(trial.program));
        if (experiment->sample)
            rows_count(rows, i % experiment->repeats + 1);
        if (evaluation_replays(evaluation))
            put_replay_figures(rows, &trial.zoom);
        for (size_t m = 0; m < job->judged_count; m++)
            rows_real(rows, trial.placements ? metrics.values[job->judged[m]] : NAN);
        const size_t technique = i / experiment->repeats / experiment->dedup_count;
        rows_text(rows, names_span(&job->settings, technique));
        rows_text(rows, span_of(experiment->techniques[technique].method_name));
        piece_format_if_full(piece);
    }
    piece_format(piece);
    return CULPRIT_OK;
}

static culprit_status take_version(void *data, size_t index, void *piece, culprit_error *error)
{
    (void)index;
    struct evaluation *evaluation = ((struct listing_job *)data)->evaluation;
    return cluster_take_piece(evaluation->options.cluster, &evaluation->sink, piece, error);
}

static culprit_status add_judged_columns(struct schema *schema, struct listing_job *job,
                                         culprit_error *error)
{
    const struct conventions *conventions = &job->evaluation->experiment.conventions;
    const bool changes_ranks = options_change_ranks(buffer_span(&job->evaluation->settings));
    for (enum metric metric = METRIC_FIRST_RANK;
         metric < METRIC_CUTOFFS + conventions->cutoff_count; metric++) {
        if (metric == METRIC_AVERAGE_PRECISION)
            continue;
        const bool is_shown = metric >= METRIC_CUTOFFS || (changes_ranks && metric == METRIC_RANK);
        const struct column column = REAL_COLUMN("", 2, is_shown ? IN_PAPER : NOT_IN_PLAIN);
        char spare[METRIC_NAME_BYTES];
        TRY(schema_add_named(schema, column, metric_name(spare, conventions, metric), error));
        job->judged[job->judged_count++] = metric;
    }
    return CULPRIT_OK;
}

static culprit_status open_sink(struct listing_job *job, culprit_error *error)
{
    struct evaluation *evaluation = job->evaluation;
    const struct experiment *experiment = &evaluation->experiment;
    struct schema schema = schema_of(columns, COUNT_OF(columns));
    if (!experiment->sample)
        schema_drop(&schema, "sample");
    if (evaluation_replays(evaluation))
        add_replay_columns(&schema);
    if (!conventions_are_usual(&experiment->conventions))
        TRY(add_judged_columns(&schema, job, error));
    schema_add(&schema, (struct column)TEXT_COLUMN("settings", NOT_IN_PLAIN));
    schema_add(&schema, (struct column)TEXT_COLUMN("method", IN_PAPER));
    TRY(sink_open(&evaluation->sink, schema, error));
    hide_constant_columns(&evaluation->sink, experiment);
    if (sink_is_for_people(&evaluation->sink))
        sink_hide(&evaluation->sink, "settings");
    return CULPRIT_OK;
}

culprit_status list_versions(struct evaluation *evaluation)
{
    struct experiment *experiment = &evaluation->experiment;
    struct sink *sink = &evaluation->sink;
    culprit_error *error = evaluation->study.error;
    SCOPED(listing_job_release) struct listing_job job = {.evaluation = evaluation};
    for (size_t i = 0; i < experiment->technique_count; i++) {
        SCOPED_BUFFER(text);
        put_settings(&text, corpus_identity(evaluation->study.corpus), &experiment->techniques[i],
                     buffer_span(&evaluation->settings));
        TRY_MEMORY(!text.failed && names_add(&job.settings, buffer_span(&text)), error);
    }
    TRY(open_sink(&job, error));

    /* Dense ranks take a sort, which is not worth it for a column that nobody sees. */
    const bool shows_dense_rank =
        sink_format(sink) != TABLE_PLAIN || sink_wants_cells(sink) || sink->output.columns;
    if (shows_dense_rank && experiment->ranks == RANKS_COMPETITION)
        experiment->ranks = RANKS_BOTH;

    const struct visitor visitor = {
        .needs_names = experiment_needs_names(experiment),
        .result_bytes = experiment_treatments(experiment) * experiment->repeats * ROW_BYTES_GUESS,
        .produce = list_version,
        .consume = take_version,
        .release = release_piece,
        .result_size = sizeof(struct piece),
    };
    TRY(corpus_visit(evaluation->study.corpus, &visitor, &job, error));
    TRY(cluster_gather_pieces(evaluation->options.cluster, sink, error));
    return sink_finish(sink, error);
}
