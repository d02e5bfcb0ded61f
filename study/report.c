#include "study/report.h"

#include "base/paths.h"
#include "engine/rank/unreached.h"
#include "io/read/tables/sheet.h"
#include "io/report/diagnosis.h"
#include "io/write/workbook.h"
#include "study/eval/survey.h"
#include "study/techniques.h"
#include "study/version_sources.h"

#define VERSION_FORMULAS "ochiai,dstar2,op2,tarantula,hybrid"
#define CORPUS_FORMULAS VERSION_FORMULAS ",jaccard,ample,barinel,cbiinc,h3a,h3b,h3c"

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

static culprit_status choose_formulas(struct techniques *techniques, const struct study *study,
                                      const culprit_report_options *options, const char *otherwise,
                                      culprit_error *error)
{
    TRY(study_choose_techniques(techniques, study, options->techniques, otherwise));
    if (techniques->method != &method_plain || techniques_have_own_scores(techniques))
        return fail_argument(error, "a report ranks by formulas alone; drop `method` and `score`");
    return CULPRIT_OK;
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

culprit_status report_version(const char *path, const struct study *study,
                              const culprit_report_options *options,
                              const culprit_spectrum *spectrum, culprit_error *error)
{
    SCOPED_TECHNIQUES(techniques);
    bool by_source_lines;
    TRY(choose_formulas(&techniques, study, options,
                        is_workbook(path) ? "ochiai" : VERSION_FORMULAS, error));
    TRY(choose_denominator(&by_source_lines, options, error));
    if (by_source_lines && !is_workbook(path))
        return fail_argument(error, "`denominator` is for EXAM and RCC, which the page of one "
                                    "version does not show; drop it, or write a workbook");
    SCOPED(diagnosis_release)
    struct diagnosis diagnosis = {
        .spectrum = spectrum,
        .formulas = techniques.formulas.items,
        .formula_count = techniques.formulas.count,
        .dedup = options->distinct ? CULPRIT_DEDUP_DISTINCT : CULPRIT_DEDUP_NONE,
        .lines = spectrum->components,
    };
    TRY(study_open_sources(&diagnosis.sources, study, spectrum->name, error));
    if (by_source_lines)
        TRY(find_source_lines(&diagnosis.lines, spectrum, error));
    TRY(diagnosis_make(&diagnosis, error));
    TRY(sources_check_outputs(&diagnosis.sources, &study->outputs, error));
    TRY(job_complete(error));
    TRY(is_workbook(path) ? write_version_workbook(path, &diagnosis, error)
                          : write_version_page(path, &diagnosis, error));
    note_missing_sources(&diagnosis.sources);
    job_note("wrote %s", path);
    return CULPRIT_OK;
}

static culprit_status report_only_version(const char *path, const struct study *study,
                                          const culprit_report_options *options,
                                          culprit_error *error)
{
    SCOPED(culprit_spectrum_drop) culprit_spectrum *spectrum = NULL;
    job_begin_stage(0, 0.5);
    TRY(culprit_corpus_load(&spectrum, study->corpus, 0, error));
    job_begin_stage(0, 0);
    TRY(warn_of_unreached_faults(spectrum, NULL, error));
    say_warnings_of(spectrum);
    return report_version(path, study, options, spectrum, error);
}

static culprit_status report_corpus(const char *path, const struct study *study,
                                    const culprit_report_options *options, culprit_error *error)
{
    if (options->distinct && is_workbook(path))
        return fail_argument(error, "the workbook of a corpus has both all tests and distinct "
                                    "ones; drop `distinct`");
    if (study->input.source_root)
        job_warn("`source_root` does nothing here: only the report of one version shows sources");
    SCOPED_TECHNIQUES(techniques);
    TRY(choose_formulas(&techniques, study, options, CORPUS_FORMULAS, error));
    SCOPED(survey_release)
    struct survey survey = {.corpus = study->corpus, .starts_distinct = options->distinct};
    TRY(choose_denominator(&survey.by_source_lines, options, error));
    TRY(survey_run(&survey, techniques.list.items, techniques.list.count, error));

    SCOPED(corpus_report_release) struct corpus_report report = {0};
    const uint64_t results = survey.trials.count * experiment_treatments(&survey.experiment);
    TRY(is_workbook(path) ? workbook_check_rows(path, results, error)
                          : corpus_page_check_size(techniques.list.count, results, error));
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
    TRY(study_open_corpus(&study));
    TRY(culprit_corpus_size(study.corpus) == 1 ? report_only_version(path, &study, &options, error)
                                               : report_corpus(path, &study, &options, error));
    study_warn_of_idle_options(&study);
    return CULPRIT_OK;
}
