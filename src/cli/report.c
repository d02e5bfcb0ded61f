#include "base/paths.h"
#include "cli/console.h"
#include "cli/experiment.h"
#include "io/read/sheet.h"
#include "io/report/diagnosis.h"
#include "io/report/survey.h"

#define VERSION_FORMULAS "ochiai,dstar2,op2,tarantula,hybrid"
#define CORPUS_FORMULAS VERSION_FORMULAS ",jaccard,ample,barinel,cbiinc,h3a,h3b,h3c"

static bool is_workbook(const char *path)
{
    return span_is_caseless(span_of(path_ending(path)), ".xlsx");
}

culprit_status check_report_path(const char *path, culprit_error *error)
{
    if (path && !is_workbook(path) && !title_is_among(span_of(path_ending(path)), ".html .htm"))
        return fail_argument(error, "a report's name must end in .html or .xlsx, and '%s' does not",
                             path);
    return CULPRIT_OK;
}

culprit_status report_version(const struct invocation *invocation, const culprit_spectrum *spectrum,
                              const char *path)
{
    culprit_error *error = invocation->error;
    SCOPED(formula_list_release) formula_list formulas = {0};
    TRY(choose_formulas(&formulas, invocation, is_workbook(path) ? "ochiai" : VERSION_FORMULAS,
                        NULL));
    SCOPED(diagnosis_release)
    struct diagnosis diagnosis = {spectrum, formulas.items, formulas.count,
                                  chosen_dedup(invocation),
                                  .sources.root = invocation->source_root};
    TRY(diagnosis_make(&diagnosis, error));
    TRY((is_workbook(path) ? write_version_workbook : write_version_page)(path, &diagnosis, error));
    size_t missing = 0;
    for (size_t i = 0; i < diagnosis.sources.files.count; i++)
        missing += !diagnosis.sources.files.items[i].text.data;
    if (missing)
        say_note("%zu of %zu source files are not below %s; --source-root says where they are",
                 missing, diagnosis.sources.files.count, invocation->source_root);
    say_note("wrote %s", path);
    return CULPRIT_OK;
}

static culprit_status report_only_version(void *data, size_t index, culprit_spectrum **spectrum,
                                          void *result, culprit_error *error)
{
    (void)index, (void)result;
    struct invocation *invocation = data;
    const culprit_status status = report_version(
        invocation, *spectrum, option_text(&invocation->arguments, OPTION_OUTPUT_REPORT));
    *error = *invocation->error;
    return status;
}

struct surveying {
    struct experiment experiment;
    const culprit_corpus *corpus;
    struct survey survey;
    struct attendance attendance;
};

static void surveying_release(struct surveying *job)
{
    survey_release(&job->survey);
    experiment_release(&job->experiment);
}

static culprit_status keep_trial(void *data, size_t index, void *result, culprit_error *error)
{
    struct surveying *job = data;
    struct trial *trial = result;
    attendance_add(&job->attendance, trial);
    TRY_MEMORY(vector_push(&job->survey.versions,
                           (struct surveyed_version){
                               TAKE(trial->program), culprit_corpus_name(job->corpus, index),
                               outcome_names[trial->outcome], trial->tests, trial->failing,
                               trial->lines, TAKE(trial->metrics)}),
               error);
    return CULPRIT_OK;
}

static culprit_status report_corpus(struct invocation *invocation, const char *path)
{
    SCOPED(surveying_release) struct surveying job = {.corpus = invocation->corpus};
    TRY(experiment_init(&job.experiment, invocation, CORPUS_FORMULAS));
    job.experiment.study.dedup_count = 2;
    job.survey.study = &job.experiment.study;
    struct visitor visitor = trial_visitor(&job.experiment);
    visitor.consume = keep_trial;
    TRY(corpus_visit(invocation->corpus, &visitor, &job, invocation->error));
    TRY((is_workbook(path) ? write_corpus_workbook : write_corpus_page)(path, &job.survey,
                                                                        invocation->error));
    attendance_report(&job.attendance);
    say_note("wrote %s; for one version's ranking and source, add --select", path);
    return CULPRIT_OK;
}

static culprit_status run_report(struct invocation *invocation)
{
    const char *path = option_text(&invocation->arguments, OPTION_OUTPUT_REPORT);
    if (!path)
        return fail_argument(invocation->error,
                             "name the report with -o report.html or -o report.xlsx");
    TRY(check_report_path(path, invocation->error));
    TRY(choose_source_root(invocation, "."));
    TRY(open_inputs(invocation));
    if (culprit_corpus_size(invocation->corpus) != 1)
        return report_corpus(invocation, path);
    const struct visitor visitor = {.needs_names = true, .produce = report_only_version};
    return corpus_visit(invocation->corpus, &visitor, invocation, invocation->error);
}

const struct command command_report = {
    .name = "report",
    .operands = "INPUT... -o report.html|report.xlsx [OPTIONS]",
    .summary = "write a page or a workbook of one version, or of a corpus",
    .details = "For one version: the ranking, the coloured source and the tests. For several: how "
               "the formulas compare, as tables "
               "and plots. A page is one file that works offline.",
    .example = "siemens.h5 --select tcas/v1 --source-root tcas/v1 -o report.html",
    .options =
        (const enum option[]){OPTION_OUTPUT_REPORT, OPTION_SOURCE_ROOT, FORMULA_OPTIONS,
                              OPTION_DISTINCT, OPTION_DENOMINATOR, READING_OPTIONS, COMMON_OPTIONS},
    .run = run_report,
};
