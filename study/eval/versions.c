#include "study/eval/versions.h"

#include "study/cluster.h"
#include "study/eval/replay.h"

static const struct column columns[] = {
    TEXT_COLUMN("version"),
    TEXT_COLUMN("formula"),
    TEXT_COLUMN("dedup"),
    TEXT_COLUMN("status"),
    COUNT_COLUMN("components"),
    COUNT_COLUMN("best_rank"),
    COUNT_COLUMN("worst_rank"),
    COUNT_COLUMN("dense_rank", NOT_IN_PLAIN),
    REAL_COLUMN("expected_rank", 2),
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

static void put_placement(struct rows *rows, const struct placement *placement, uint64_t lines)
{
    static const enum metric rest[] = {
        METRIC_EXAM_BEST,     METRIC_EXAM_WORST, METRIC_RCC,       METRIC_EXAM_EXPECTED,
        METRIC_WASTED_EFFORT, METRIC_MEAN_RANK,  METRIC_LAST_RANK, METRIC_AVERAGE_PRECISION};
    struct metrics metrics;
    metrics_of(&metrics, placement, 1, lines);
    rows_count(rows, (uint64_t)metrics.values[METRIC_BEST_RANK]);
    rows_count(rows, (uint64_t)metrics.values[METRIC_WORST_RANK]);
    rows_count(rows, placement->dense);
    rows_real(rows, metrics.values[METRIC_EXPECTED_RANK]);
    rows_count(rows, placement->positive);
    for (size_t i = 0; i < COUNT_OF(rest); i++)
        rows_real(rows, metrics.values[rest[i]]);
}

static culprit_status list_version(void *data, size_t index, culprit_spectrum **loaded,
                                   void *result, culprit_error *error)
{
    (void)index;
    const struct evaluation *evaluation = data;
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
        if (trial.placements)
            put_placement(rows, &trial.placements[i], trial.lines);
        else
            for (size_t cell = 0; cell < PLACEMENT_CELLS; cell++)
                rows_blank(rows);
        rows_count(rows, trial.faults);
        rows_count(rows, trial.missing_faults);
        rows_text(rows, span_of(trial.program));
        if (experiment->sample)
            rows_count(rows, i % experiment->repeats + 1);
        if (evaluation_replays(evaluation))
            put_replay_figures(rows, &trial.zoom);
        piece_format_if_full(piece);
    }
    piece_format(piece);
    return CULPRIT_OK;
}

static culprit_status take_version(void *data, size_t index, void *piece, culprit_error *error)
{
    (void)index;
    struct evaluation *evaluation = data;
    return cluster_take_piece(evaluation->options.cluster, &evaluation->sink, piece, error);
}

culprit_status list_versions(struct evaluation *evaluation)
{
    struct experiment *experiment = &evaluation->experiment;
    struct sink *sink = &evaluation->sink;
    culprit_error *error = evaluation->study.error;
    struct schema schema = schema_of(columns, COUNT_OF(columns));
    if (!experiment->sample)
        schema_drop(&schema, "sample");
    if (evaluation_replays(evaluation))
        add_replay_columns(&schema);
    TRY(sink_open(sink, schema, error));

    /* Dense ranks take a sort, which is not worth it for a column that nobody sees. */
    const bool shows_dense_rank = sink_format(sink) != TABLE_PLAIN || sink_wants_cells(sink);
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
    TRY(corpus_visit(evaluation->study.corpus, &visitor, evaluation, error));
    TRY(cluster_gather_pieces(evaluation->options.cluster, sink, error));
    return sink_finish(sink, error);
}
