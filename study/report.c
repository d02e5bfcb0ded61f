#include "study/report.h"

#include "base/paths.h"
#include "engine/rank/unreached.h"
#include "io/read/tables/sheet.h"
#include "io/report/diagnosis.h"
#include "io/write/workbook.h"
#include "study/eval/settings.h"
#include "study/eval/survey.h"
#include "study/reading.h"
#include "study/version_sources.h"

#define VERSION_FORMULAS "ochiai,dstar2,op2,tarantula,hybrid"
#define CORPUS_FORMULAS VERSION_FORMULAS ",jaccard,ample,barinel,cbiinc,h3a,h3b,h3c"
enum { VERSION_FORMULA_COUNT = 5 };

static bool is_workbook(const char *path)
{
    return span_is_caseless(span_of(path_ending(path)), ".xlsx");
}

culprit_status report_check_path(const char *path, culprit_error *error)
{
    if (path && !is_workbook(path) && !title_is_among(span_of(path_ending(path)), ".html .htm"))
        return fail_argument(error, "a report's name must end in .html or .xlsx, and '%s' does not",
                             path);
    return CULPRIT_OK;
}

static culprit_status choose_techniques(struct techniques *techniques, struct study *study,
                                        const culprit_report_options *options,
                                        const char *otherwise)
{
    enum { TESTS_NAMED = 3 };
    TRY(study_choose_techniques(techniques, study, options->techniques, otherwise));
    TRY(techniques_check_one_method(techniques, study->error));
    if (options->distinct && techniques->needs & NEEDS_KILLS)
        return fail_argument(study->error,
                             "`kills` are of all the tests, so they cannot go with `distinct`");
    for (size_t i = 0; i < techniques->list.count; i++)
        techniques->list.items[i].tests_named = TESTS_NAMED;
    return techniques_join_study(techniques, study);
}

static culprit_status choose_denominator(bool *by_source_lines,
                                         const culprit_report_options *options,
                                         culprit_error *error)
{
    unsigned chosen;
    TRY(option_choose(&chosen, "denominator", options->denominator, "components|source", error));
    *by_source_lines = chosen;
    return CULPRIT_OK;
}

static void note_missing_sources(const struct sources *sources)
{
    size_t missing = 0;
    for (size_t i = 0; i < sources->files.count; i++)
        missing += !sources->files.items[i].text.data;
    if (missing)
        job_note("%zu of %zu source files are not below %s; `source_root` says where they are",
                 missing, sources->files.count, sources->root);
}

/* A page of lines also lists their functions and files, each by its best line. */
static const char *keep_to_lines(culprit_spectrum *spectrum, const struct study *study)
{
    if (!spectrum->groups)
        return NULL;
    culprit_spectrum_free(TAKE(spectrum->groups));
    free(TAKE(spectrum->group_of));
    return study->reading.reshaping.level == CRITERION_FUNCTION ? "function" : "file";
}

static culprit_status write_version(const char *path, const struct study *study,
                                    const culprit_report_options *options,
                                    const struct techniques *techniques, culprit_spectrum *spectrum)
{
    culprit_error *error = study->error;
    bool by_source_lines;
    TRY(choose_denominator(&by_source_lines, options, error));
    if (by_source_lines && !is_workbook(path))
        return fail_argument(error, "`denominator` is for EXAM and RCC, which the page of one "
                                    "version does not show; drop it, or write a workbook");
    SCOPED(diagnosis_release)
    struct diagnosis diagnosis = {
        .spectrum = spectrum,
        .techniques = techniques->list.items,
        .technique_count = techniques->list.count,
        .level = keep_to_lines(spectrum, study),
        .dedup = options->distinct ? CULPRIT_DEDUP_DISTINCT : CULPRIT_DEDUP_NONE,
        .lines = spectrum->components,
    };
    TRY(study_open_sources(&diagnosis.sources, study, spectrum->name, error));
    if (by_source_lines)
        TRY(find_source_lines(&diagnosis.lines, spectrum, error));
    TRY(diagnosis_make(&diagnosis, error));
    TRY(sources_check_outputs(&diagnosis.sources, &study->outputs, error));
    TRY(sources_check_outputs(&diagnosis.stack_sources, &study->outputs, error));
    TRY(job_complete(error));
    TRY(is_workbook(path) ? write_version_workbook(path, &diagnosis, error)
                          : write_version_page(path, &diagnosis, error));
    note_missing_sources(&diagnosis.sources);
    job_note("wrote %s", path);
    return CULPRIT_OK;
}

culprit_status report_version(const char *path, struct study *study,
                              const culprit_report_options *options, const char *first_formula,
                              culprit_spectrum *spectrum)
{
    SCOPED_TECHNIQUES(techniques);
    SCOPED_FREE char *usual =
        text_printf("%s%s", first_formula, is_workbook(path) ? "" : "," VERSION_FORMULAS);
    TRY_MEMORY(usual, study->error);
    TRY(choose_techniques(&techniques, study, options, usual));
    return write_version(path, study, options, &techniques, spectrum);
}

static culprit_status report_only_version(const char *path, const struct study *study,
                                          const culprit_report_options *options,
                                          const struct techniques *techniques, culprit_error *error)
{
    if (is_workbook(path) && reading_goes_by_best_line(&study->reading))
        return fail_argument(
            error,
            "the workbook of one version needs each suspect's own coverage; add `aggregate` merge");
    SCOPED(culprit_spectrum_drop) culprit_spectrum *spectrum = NULL;
    job_begin_stage(0, 0.5);
    TRY(culprit_corpus_load(&spectrum, study->corpus, 0, error));
    job_begin_stage(0, 0);
    TRY(warn_of_unreached_faults(spectrum, NULL, error));
    say_warnings_of(spectrum);
    return write_version(path, study, options, techniques, spectrum);
}

static void describe_settings(struct buffer *out, const struct study *study,
                              const culprit_report_options *options,
                              const struct techniques *techniques)
{
    if (techniques->method != &method_plain)
        buffer_printf(out, "method=%s", techniques->method->name);
    put_options(out, &study->input, &(culprit_eval_options){.denominator = options->denominator});
}

static culprit_status report_corpus(const char *path, const struct study *study,
                                    const culprit_report_options *options,
                                    const struct techniques *techniques, culprit_error *error)
{
    if (options->distinct && is_workbook(path))
        return fail_argument(error, "the workbook of a corpus has both all tests and distinct "
                                    "ones; drop `distinct`");
    if (techniques->needs & NEEDS_KILLS)
        return fail_argument(error, "the report of a corpus also counts distinct tests, which "
                                    "`kills` cannot; use eval, with `plot`");
    if (study->input.source_root && !(techniques->needs & NEEDS_MODEL) &&
        study->reading.reshaping.level != CRITERION_FUNCTION)
        job_warn("`source_root` does nothing here: only the report of one version shows sources");
    SCOPED(survey_release)
    struct survey survey = {.corpus = study->corpus, .starts_distinct = options->distinct};
    TRY(choose_denominator(&survey.by_source_lines, options, error));
    TRY(survey_run(&survey, techniques->list.items, techniques->list.count, error));

    SCOPED_BUFFER(settings);
    describe_settings(&settings, study, options, techniques);
    SCOPED(corpus_report_release)
    struct corpus_report report = {.settings = buffer_text(&settings)};
    const uint64_t results = survey.trials.count * experiment_treatments(&survey.experiment);
    TRY(is_workbook(path) ? workbook_check_rows(path, results, error)
                          : corpus_page_check_size(techniques->list.count, results, error));
    TRY(survey_make_report(&report, &survey, error));
    if (!is_workbook(path))
        TRY(survey_add_contests(&report, &survey, study->context, error));
    TRY(job_complete(error));
    TRY(is_workbook(path) ? write_corpus_workbook(path, &report, error)
                          : write_corpus_page(path, &report, error));
    outcome_counts_report(&survey.outcomes);
    job_note("wrote %s; for one version's ranking and source, add `select`", path);
    return CULPRIT_OK;
}

culprit_status culprit_study_report(const char *path, culprit_context *context,
                                    const culprit_input *input, const culprit_report_options *given,
                                    culprit_error *error)
{
    TRY_GIVEN(path, error);
    SCOPED_STUDY(study);
    TRY(study_begin(&study, context, input, error));
    error = study.error;
    TAKE_OPTIONS(culprit_report_options, options, given, CULPRIT_REPORT_OPTIONS_INIT, error);
    TRY(study_add_output(&study, path));
    TRY(report_check_path(path, error));
    TRY(study_find_source_root(&study));

    SCOPED_TECHNIQUES(techniques);
    TRY(choose_techniques(&techniques, &study, &options, CORPUS_FORMULAS));
    study.can_rank_by_best_line = true;
    TRY(techniques_open_corpus(&techniques, &study));
    const bool is_one_version = culprit_corpus_size(study.corpus) == 1;
    if (is_one_version && techniques.are_usual)
        techniques.list.count = is_workbook(path) ? 1 : VERSION_FORMULA_COUNT;
    TRY((is_one_version ? report_only_version : report_corpus)(path, &study, &options, &techniques,
                                                               error));
    study_warn_of_idle_options(&study);
    return CULPRIT_OK;
}
