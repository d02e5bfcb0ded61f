#include "engine/suites/diagnosability.h"
#include "study/study.h"

static const struct column columns[] = {
    TEXT_COLUMN("version"),
    COUNT_COLUMN("tests"),
    COUNT_COLUMN("failing"),
    COUNT_COLUMN("components"),
    COUNT_COLUMN("distinct_tests"),
    REAL_COLUMN("density", 3),
    COUNT_COLUMN("faults"),
    COUNT_COLUMN("missing_faults", NOT_IN_PLAIN),
    COUNT_COLUMN("source_lines", NOT_IN_PLAIN),
    TEXT_COLUMN("program", NOT_IN_PLAIN),
    TEXT_COLUMN("criterion", NOT_IN_PLAIN),
    COUNT_COLUMN("ambiguity_groups"),
    REAL_COLUMN("diversity", 3, NOT_IN_PLAIN),
    REAL_COLUMN("uniqueness", 3, NOT_IN_PLAIN),
    REAL_COLUMN("ddu", 3),
};

static culprit_status describe_version(void *sink, size_t index, culprit_spectrum **loaded,
                                       void *result, culprit_error *error)
{
    (void)index;
    const culprit_spectrum *spectrum = *loaded;
    struct diagnosability figures;
    TRY(diagnosability_of(&figures, spectrum, error));

    struct piece *piece = result;
    struct rows *rows = &piece->rows;
    *piece = piece_for(sink);
    rows_text(rows, span_of(spectrum->name));
    rows_count(rows, spectrum->tests);
    rows_count(rows, spectrum->failing);
    rows_count(rows, spectrum->components);
    rows_count(rows, figures.distinct_tests);
    rows_real(rows, figures.density);
    rows_count(rows, spectrum->faults.count);
    rows_count(rows, spectrum->faults.missing);
    if (spectrum->source_lines)
        rows_count(rows, spectrum->source_lines);
    else
        rows_blank(rows);
    rows_text(rows, span_of(spectrum->program));
    rows_text(rows, span_of(spectrum->criterion));
    rows_count(rows, figures.ambiguity_groups);
    rows_real(rows, figures.diversity);
    rows_real(rows, figures.uniqueness);
    rows_real(rows, figures.ddu);
    return CULPRIT_OK;
}

culprit_status culprit_study_info(culprit_table **out, culprit_context *context,
                                  const culprit_input *input, const culprit_output *output,
                                  culprit_error *error)
{
    SCOPED_STUDY(study);
    SCOPED_SINK(sink);
    TRY(study_begin(&study, context, input, error));
    TRY(study_add_sink(&study, &sink, (struct destination){out, output}, false));
    TRY(study_open_corpus(&study));
    TRY(sink_open(&sink, schema_of(columns, COUNT_OF(columns)), study.error));
    const struct visitor visitor = {.produce = describe_version,
                                    .consume = take_piece,
                                    .release = release_piece,
                                    .result_size = sizeof(struct piece)};
    TRY(corpus_visit(study.corpus, &visitor, &sink, study.error));
    TRY(sink_finish(&sink, study.error));
    study_warn_of_idle_options(&study);
    return CULPRIT_OK;
}
