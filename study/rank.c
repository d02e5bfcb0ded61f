#include "study/rank.h"

#include "engine/methods/mutation.h"
#include "engine/rank/counting.h"
#include "engine/rank/unreached.h"
#include "study/version_sources.h"
#include "study/wide.h"

static const struct column columns[] = {
    TEXT_COLUMN("version"),    TEXT_COLUMN("formula"),
    TEXT_COLUMN("component"),  REAL_COLUMN("score", 4, IS_SCORE),
    COUNT_COLUMN("best_rank"), COUNT_COLUMN("worst_rank"),
    COUNT_COLUMN("ef"),        COUNT_COLUMN("ep"),
    COUNT_COLUMN("nf"),        COUNT_COLUMN("np"),
};

enum {
    USUAL_TOP = 20,
    ROW_BYTES_GUESS = 100, /* besides the name */
    ROW_BYTES_MIN = 36,
    SOURCE_SHOWN_MAX = 200,
    TESTS_NAMED_FOR_PEOPLE = 3,
};

struct rank_job {
    struct study *study;
    struct sink sink;
    struct techniques *techniques;
    culprit_dedup dedup;
    uint64_t top;
    struct repository repository;
};

struct ranked_version {
    struct piece piece; /* first, for release_piece() */
    bool nothing_failed;
};

static void rank_job_release(struct rank_job *job)
{
    sink_release(&job->sink);
    repository_release(&job->repository);
}

static void put_source(struct rows *rows, struct sources *sources, const culprit_spectrum *spectrum,
                       size_t component)
{
    SCOPED_BUFFER(spare);
    const struct source_location where = spectrum_locate(spectrum, component, &spare);
    const bool is_line = where.line && !spectrum->has_groups_for_components;
    const uint32_t file = is_line ? sources_add(sources, where.file) : NAME_NOT_FOUND;
    struct span line = span_of("");
    if (file != NAME_NOT_FOUND)
        line = span_trim(source_file_line(&sources->files.items[file], where.line));

    char text[SOURCE_SHOWN_MAX];
    const size_t size = MIN(line.size, sizeof text);
    for (size_t i = 0; i < size; i++)
        text[i] = line.data[i] == '\t' ? ' ' : line.data[i];
    rows_text(rows, (struct span){text, size});
}

static void put_location(struct rows *rows, const culprit_spectrum *spectrum, size_t component)
{
    SCOPED_BUFFER(spare);
    const struct source_location where = spectrum_locate(spectrum, component, &spare);
    rows_text(rows, where.file);
    rows_count(rows, where.line);
    rows->failed |= spare.failed;
}

static void put_figures(struct rows *rows, double score, const struct tie *tie, culprit_tally tally)
{
    const union cell cells[] = {
        {.real = score},     {tie->start + 1},    {tie->end},          {(int64_t)tally.ef},
        {(int64_t)tally.ep}, {(int64_t)tally.nf}, {(int64_t)tally.np},
    };
    rows_put_all(rows, cells, COUNT_OF(cells));
}

/* A tie is never cut short. */
static size_t count_listed(const culprit_ranking *ranking, uint64_t top)
{
    return top < ranking->size ? ranking_tie_at(ranking, top - 1)->end : ranking->size;
}

/* Under a method, the ranks are the method's, and the scores still the formula's. */
static culprit_status list_suspects(struct piece *piece, const struct rank_job *job,
                                    const char *technique, struct scoring *scoring,
                                    struct sources *sources, culprit_error *error)
{
    const culprit_counts *counts = scoring->counts;
    const culprit_spectrum *spectrum = counts->spectrum;
    const struct span version = span_of(spectrum->name), formula = span_of(technique);
    const bool is_reordered = scoring->order != scoring->shown;
    const bool has_classes_of_counts = scoring->order->classes == &counts->classes;
    SCOPED(culprit_ranking_drop) culprit_ranking *ranking = NULL, *by_score = NULL;
    TRY(ranking_from_scores(&ranking, scoring->order, error));
    if (is_reordered)
        TRY(ranking_from_scores(&by_score, scoring->shown, error));

    SCOPED(notes_release) struct notes mutants = {0};
    if (job->techniques->method->needs & NEEDS_MUTANTS)
        TRY(notes_of_mutants(&mutants, spectrum, error));

    struct rows *rows = &piece->rows;
    const size_t listed = count_listed(ranking, job->top);
    const size_t name_bytes = spectrum->component_names.text.size / MAX(spectrum->components, 1);
    if (job->sink.output.path) {
        char *text = buffer_reserve(&piece->text, listed * (ROW_BYTES_GUESS + name_bytes));
        TRY_MEMORY(text, error);
        expect_writes(text, listed * (ROW_BYTES_MIN + name_bytes));
    }
    for (size_t position = 0; position < listed; position++) {
        const struct ranked suspect = ranking->order[position];
        const uint32_t class =
            has_classes_of_counts ? suspect.class : class_of(&counts->classes, suspect.component);
        const struct tie *tie = ranking_tie_of(ranking, suspect.class);
        const double score = is_reordered ? ranking_tie_of(by_score, class)->score : tie->score;

        char spare[SPARE_NAME_BYTES];
        rows_ditto(rows, version);
        if (position)
            rows_ditto(rows, formula);
        else
            rows_text(rows, formula);
        rows_text(rows, spectrum_component_label(spectrum, suspect.component, spare));
        put_figures(rows, score, tie, counts_class_tally(counts, class));
        if (mutants.of_component)
            rows_text(rows, notes_at(&mutants, suspect.component));
        if (job->techniques->method->note_title)
            rows_text(rows,
                      scoring->notes ? notes_at(scoring->notes, suspect.component) : span_of(""));
        if (sink_format(&job->sink) == TABLE_PLAIN)
            put_source(rows, sources, spectrum, suspect.component);
        if (sink_format(&job->sink) == TABLE_SARIF)
            put_location(rows, spectrum, suspect.component);
        piece_format_if_full(piece);
    }
    piece_format(piece);
    return CULPRIT_OK;
}

static culprit_status rank_version(void *data, size_t index, culprit_spectrum **loaded,
                                   void *result, culprit_error *error)
{
    (void)index;
    const struct rank_job *job = data;
    culprit_spectrum *spectrum = *loaded;
    struct ranked_version *version = result;
    version->piece = piece_for(&job->sink);
    version->nothing_failed = !spectrum->failing;
    if (version->nothing_failed)
        return CULPRIT_OK;

    SCOPED(weights_release) struct weights weights = {0};
    SCOPED(culprit_counts_drop) culprit_counts *counts = NULL;
    TRY(weights_init(&weights, spectrum, NULL, 0, job->dedup, error));
    TRY(count_weighted(&counts, spectrum, &weights, 1, error));
    TRY(warn_of_unreached_faults(spectrum, counts, error));

    const struct view view = {.weights = &weights, .counts = counts};
    SCOPED_SOURCES(sources);
    TRY(study_open_sources(&sources, job->study, spectrum->name, error));
    SCOPED_SCORING(scoring);
    for (size_t i = 0; i < job->techniques->list.count; i++) {
        const struct technique *technique = &job->techniques->list.items[i];
        TRY(technique_score(&scoring, technique, view, error));
        if (scoring.stopped_early)
            TRY(warn_of_early_stop(spectrum, scoring.unexplained, error));
        TRY(list_suspects(&version->piece, job, technique->name, &scoring, &sources, error));
    }
    return sources_check_outputs(&sources, &job->study->outputs, error);
}

static culprit_status take_version(void *data, size_t index, void *result, culprit_error *error)
{
    struct rank_job *job = data;
    struct ranked_version *version = result;
    if (version->nothing_failed)
        job_warn("%s has no failing test, so there is nothing to rank",
                 culprit_corpus_name(job->study->corpus, index));
    return sink_take(&job->sink, &version->piece, error);
}

static culprit_status open_sink(struct rank_job *job, culprit_error *error)
{
    struct sink *sink = &job->sink;
    struct schema schema = schema_of(columns, COUNT_OF(columns));
    if (job->techniques->method->needs & NEEDS_MUTANTS)
        schema_add(&schema, (struct column)TEXT_COLUMN("mutant"));
    if (job->techniques->method->note_title)
        TRY(schema_add_named(&schema, (struct column)TEXT_COLUMN(""),
                             job->techniques->method->note_title, error));
    if (sink_format(sink) == TABLE_PLAIN)
        schema_add(&schema, (struct column)TEXT_COLUMN("source", IS_SOURCE));
    if (sink_format(sink) == TABLE_SARIF) {
        schema_add(&schema, (struct column)TEXT_COLUMN("file"));
        schema_add(&schema, (struct column)COUNT_COLUMN("line"));
        TRY(repository_init(&job->repository, job->study->context, job->study->source_root, error));
        sink->repository = &job->repository;
    }
    TRY(sink_open(sink, schema, error));
    if (sink_format(sink) == TABLE_PLAIN && culprit_corpus_size(job->study->corpus) == 1)
        sink_hide(sink, "version");
    if (sink->file.style.width && job->techniques->list.count == 1)
        sink_hide(sink, "formula");
    return CULPRIT_OK;
}

static void fit_to_format(struct rank_job *job, uint64_t top)
{
    const enum table_format format = sink_format(&job->sink);
    const uint64_t usual_top =
        format == TABLE_PLAIN || format == TABLE_SARIF ? USUAL_TOP : UINT64_MAX;
    job->top = top ? top : usual_top;
    for (size_t i = 0; i < job->techniques->list.count; i++)
        job->techniques->list.items[i].tests_named =
            sink_is_for_people(&job->sink) ? TESTS_NAMED_FOR_PEOPLE : SIZE_MAX;
}

culprit_status study_rank(struct study *study, struct techniques *techniques,
                          const culprit_rank_options *options, struct destination destination)
{
    culprit_error *error = study->error;
    SCOPED(rank_job_release)
    struct rank_job job = {.study = study,
                           .techniques = techniques,
                           .dedup =
                               options->distinct ? CULPRIT_DEDUP_DISTINCT : CULPRIT_DEDUP_NONE};
    TRY(study_add_sink(study, &job.sink, destination, true));
    TRY(techniques_check_one_method(techniques, error));
    fit_to_format(&job, options->top);
    study->can_rank_by_best_line = true;
    TRY(techniques_open_corpus(techniques, study));
    TRY(study_find_source_root(study));
    TRY(open_sink(&job, error));

    const struct visitor visitor = {
        .needs_names = true,
        .result_bytes_per_component = ROW_BYTES_GUESS * techniques->list.count,
        .produce = rank_version,
        .consume = take_version,
        .release = release_piece,
        .result_size = sizeof(struct ranked_version),
    };
    TRY(corpus_visit(study->corpus, &visitor, &job, error));
    if (job.repository.missing)
        job_warn("%zu of the files are not in %s, so their paths may not resolve in a code review; "
                 "`source_root` says where the sources are",
                 job.repository.missing, job.repository.root);
    TRY(sink_finish(&job.sink, error));
    study_warn_of_idle_options(study);
    return CULPRIT_OK;
}

culprit_status culprit_study_rank(culprit_table **out, culprit_context *context,
                                  const culprit_input *input, const culprit_rank_options *given,
                                  const culprit_output *output, culprit_error *error)
{
    SCOPED_STUDY(study);
    TRY(study_begin(&study, context, input, error));
    TAKE_OPTIONS(culprit_rank_options, options, given, CULPRIT_RANK_OPTIONS_INIT, error);
    SCOPED_TECHNIQUES(techniques);
    TRY(study_choose_techniques(&techniques, &study, options.techniques,
                                options.wide ? "all" : "ochiai"));
    if (options.distinct && techniques.needs & NEEDS_KILLS)
        return fail_argument(study.error,
                             "`kills` are of all the tests, so they cannot go with `distinct`");
    if (options.wide)
        return study_wide_table(&study, &techniques, &options, (struct destination){out, output});
    return study_rank(&study, &techniques, &options, (struct destination){out, output});
}
