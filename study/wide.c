#include "study/wide.h"

#include "engine/rank/counting.h"
#include "engine/spectrum/warnings.h"
#include "study/version_sources.h"

#include <math.h>

static const struct column columns[] = {
    TEXT_COLUMN("version"), TEXT_COLUMN("program"), TEXT_COLUMN("component"),
    COUNT_COLUMN("faulty"), COUNT_COLUMN("ef"),     COUNT_COLUMN("ep"),
    COUNT_COLUMN("nf"),     COUNT_COLUMN("np"),
};

enum {
    FIRST_EVIDENCE = FEATURE_FORMULA + 1,
    EVIDENCE_COLUMNS = FEATURES - FIRST_EVIDENCE,
    CELL_BYTES_GUESS = 24
};

struct wide_job {
    struct sink sink;
    const struct techniques *techniques;
    struct source_reader sources;
    culprit_dedup dedup;
};

static void wide_job_release(struct wide_job *job)
{
    sink_release(&job->sink);
}

/* An infinity becomes a finite value beyond the others of its version, so the order stays. */
static culprit_status take_scores(double *values, struct scores *scores, culprit_error *error)
{
    const struct classes *classes = scores->classes;
    SCOPED_FREE double *of_class = allocate(classes->count, sizeof *of_class);
    TRY_MEMORY(of_class, error);
    double lowest = 0, highest = 0;
    for (uint32_t class = 0; class < classes->count; class ++) {
        of_class[class] = scores_at(scores, class);
        lowest = isfinite(of_class[class]) ? MIN(lowest, of_class[class]) : lowest;
        highest = isfinite(of_class[class]) ? MAX(highest, of_class[class]) : highest;
    }
    lowest = MIN(lowest - 1, nextafter(lowest, -INFINITY));
    highest = MAX(highest + 1, nextafter(highest, INFINITY));
    for (size_t run = 0; run < classes->runs; run++)
        for (size_t c = classes->run_starts[run]; c < classes->run_starts[run + 1]; c++)
            values[c] = MIN(MAX(of_class[classes->run_classes[run]], lowest), highest);
    return CULPRIT_OK;
}

/* A function or a file has the highest value of its lines. */
static culprit_status take_evidence(double *values, const struct wide_job *job,
                                    const culprit_counts *counts, culprit_error *error)
{
    const culprit_spectrum *spectrum = counts->spectrum;
    const size_t height = spectrum_as_ranked(spectrum)->components;
    SCOPED(candidates_release) struct candidates candidates = {0};
    SCOPED(feature_table_release) struct feature_table table = {0};
    TRY(candidates_find(&candidates, counts, &job->sources, error));
    TRY(feature_table_init(&table, &candidates, error));
    for (size_t column = 0; column < EVIDENCE_COLUMNS; column++) {
        for (size_t i = 0; i < table.count; i++) {
            const uint32_t line = candidates.components.items[i];
            double *value =
                &values[column * height + (spectrum->groups ? spectrum->group_of[line] : line)];
            *value = MAX(*value, feature_values(&table, FIRST_EVIDENCE + column)[i]);
        }
    }
    return CULPRIT_OK;
}

/* `figures` has the real columns, one after another. */
static void put_rows(struct piece *piece, const culprit_spectrum *spectrum,
                     const culprit_counts *counts, const double *figures)
{
    const culprit_spectrum *ranked = counts->spectrum;
    const struct faults *faults = &ranked->faults;
    struct rows *rows = &piece->rows;
    for (size_t c = 0, place = 0; c < ranked->components; c++) {
        char spare[SPARE_NAME_BYTES];
        rows_ditto(rows, span_of(spectrum->name));
        rows_ditto(rows, span_of(spectrum->program));
        rows_text(rows, spectrum_component_label(ranked, c, spare));
        while (place < faults->places.count && faults->places.items[place].component < c)
            place++;
        rows_count(rows,
                   place < faults->places.count && faults->places.items[place].component == c);
        const culprit_tally tally = culprit_counts_tally(counts, c);
        rows_count(rows, tally.ef);
        rows_count(rows, tally.ep);
        rows_count(rows, tally.nf);
        rows_count(rows, tally.np);
        for (size_t column = 0; column < rows->schema->count - COUNT_OF(columns); column++)
            rows_real(rows, figures[column * ranked->components + c]);
        piece_format_if_full(piece);
    }
    piece_format(piece);
}

static culprit_status list_version(void *data, size_t index, culprit_spectrum **loaded,
                                   void *result, culprit_error *error)
{
    (void)index;
    const struct wide_job *job = data;
    culprit_spectrum *spectrum = *loaded;
    struct piece *piece = result;
    *piece = piece_for(&job->sink);
    if (!spectrum->failing)
        return spectrum_warn(spectrum, error,
                             "it has no failing test, so there is nothing to rank");

    SCOPED(weights_release) struct weights weights = {0};
    SCOPED(culprit_counts_drop) culprit_counts *counts = NULL;
    TRY(weights_init(&weights, spectrum, NULL, 0, job->dedup, error));
    TRY(count_weighted(&counts, spectrum, &weights, 1, error));
    const size_t height = spectrum_as_ranked(spectrum)->components,
                 count = job->techniques->list.count;
    SCOPED_FREE double *figures =
        allocate_zeroed(height, (count + EVIDENCE_COLUMNS) * sizeof *figures);
    TRY_MEMORY(figures, error);
    TRY(take_evidence(figures + count * height, job, counts, error));

    /* The first comes last, since a function's counts are those of its best line by that one. */
    SCOPED_SCORING(scoring);
    for (size_t i = count; i-- > 0;) {
        TRY(technique_score(&scoring, &job->techniques->list.items[i],
                            (struct view){&weights, counts}, error));
        TRY(take_scores(figures + i * height, scoring.order, error));
    }
    put_rows(piece, spectrum, scoring.counts, figures);
    return CULPRIT_OK;
}

static culprit_status take_version(void *job, size_t index, void *piece, culprit_error *error)
{
    return take_piece(&((struct wide_job *)job)->sink, index, piece, error);
}

static culprit_status open_sink(struct wide_job *job, culprit_error *error)
{
    static const struct column figure = REAL_COLUMN("", 4);
    struct schema schema = schema_of(columns, COUNT_OF(columns));
    for (size_t i = 0; i < job->techniques->list.count; i++)
        TRY(schema_add_named(&schema, figure, job->techniques->list.items[i].label, error));
    for (size_t f = FIRST_EVIDENCE; f < FEATURES; f++)
        TRY(schema_add_named(&schema, figure, features[f]->name, error));
    return sink_open(&job->sink, schema, error);
}

culprit_status study_wide_table(struct study *study, struct techniques *techniques,
                                const culprit_rank_options *options, struct destination destination)
{
    culprit_error *error = study->error;
    if (options->top)
        return fail_argument(error, "a `wide` table has every component; drop `top`");
    SCOPED(wide_job_release)
    struct wide_job job = {.techniques = techniques,
                           .dedup =
                               options->distinct ? CULPRIT_DEDUP_DISTINCT : CULPRIT_DEDUP_NONE};
    TRY(study_add_sink(study, &job.sink, destination, false));
    TRY(study_source_reader(&job.sources, study));
    study->can_rank_by_best_line = true;
    TRY(techniques_open_corpus(techniques, study));
    TRY(open_sink(&job, error));
    const struct visitor visitor = {
        .needs_names = true,
        .result_bytes_per_component = CELL_BYTES_GUESS * job.sink.schema.count,
        .produce = list_version,
        .consume = take_version,
        .release = release_piece,
        .result_size = sizeof(struct piece),
    };
    TRY(corpus_visit(study->corpus, &visitor, &job, error));
    TRY(sink_finish(&job.sink, error));
    study_warn_of_idle_options(study);
    return CULPRIT_OK;
}
