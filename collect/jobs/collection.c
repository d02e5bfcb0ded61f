#include "collect/jobs/collection.h"

#include "base/paths.h"
#include "collect/jobs/outputs.h"
#include "collect/jobs/strategy.h"
#include "collect/jobs/summary.h"
#include "collect/strategies/dcc.h"
#include "collect/strategies/plain.h"
#include "collect/suite/words.h"
#include "engine/spectrum/warnings.h"
#include "io/store/store.h"
#include "study/rank.h"
#include "study/reading.h"
#include "study/report.h"
#include "study/version_sources.h"

void collection_release(struct collection *job)
{
    repair_search_release(&job->search);
    changes_release(&job->changes);
    techniques_release(&job->techniques);
    culprit_writer_free(job->writer);
    review_release(&job->review);
    subject_release(&job->subject);
    setup_release(&job->setup);
    study_release(&job->study);
    free(job->name);
    free(job->store);
    free(job->root);
}

static culprit_status check_files(struct collection *job, culprit_error *error)
{
    const struct run_options *options = job->options;
    const struct subject_options *subject = &options->subject;
    const char *const program[] = {subject->program, NULL};
    const char *const probes[] = {subject->probes, NULL};
    const char *const model[] = {options->ranking->techniques->model, NULL};
    const struct job_files files = {
        .store = options->store,
        .report = options->report,
        .results = options->results,
        .tests = subject->tests,
        .runs_all_tests = !list_count(subject->only),
        .inputs = {options->ranking->techniques->formula_file, subject->source, program,
                   subject->reference, probes, subject->operands, model},
    };
    TRY(check_job_files(&job->study.outputs, &files, error));
    return report_check_path(options->report, error);
}

/* Mutants are of the lines as they are, and are judged as the tests were. */
static culprit_status check_mutation(const struct collection *job, culprit_error *error)
{
    const struct run_options *options = job->options;
    const culprit_input *input = &job->input;
    const struct setting obstacles[] = {
        {"ask", options->ask != NULL},
        {"distinct", options->ranking->distinct},
        {"level", input->level != NULL},
        {"include", list_count(input->include) > 0},
        {"include-tests", list_count(input->include_tests) > 0},
        {"exclude-tests", list_count(input->exclude_tests) > 0},
    };
    const char *obstacle = first_given(obstacles, COUNT_OF(obstacles));
    if (obstacle)
        return fail_argument(
            error,
            "--method mutation cannot go with --%s; --probes and --only choose code and tests",
            obstacle);
    if (job->criteria != ONLY(CRITERION_LINE) || job->techniques.formulas.count > 1 ||
        !can_build(&options->subject))
        return fail_argument(error,
                             "--method mutation needs lines, one formula, and --source or --build");
    return CULPRIT_OK;
}

static culprit_status take_options(struct collection *job, culprit_error *error)
{
    const struct run_options *options = job->options;
    const struct zoom_options zoom = {
        .first_level = options->first_level,
        .last_level = options->last_level,
        .min_score = options->min_score,
        .percentile = options->percentile,
    };
    const bool may_zoom = options->strategy && !span_is_caseless(span_of(options->strategy), "sfl");
    TRY(check_files(job, error));
    TRY(zooming_choose(&job->zooming, &zoom, may_zoom, error));
    TRY(choose_criteria(&job->criteria, options->criterion, error));

    /* The mutation method is the evidence method, once the mutants have been tried. */
    culprit_techniques techniques = *options->ranking->techniques;
    const bool is_project = options->subject.project;
    if (job->mutates || (is_project && !techniques.method))
        techniques.method = method_evidence.name;
    TRY(study_choose_techniques(&job->techniques, &job->study, &techniques,
                                job->mutates && !is_project ? "op2" : "ochiai"));
    if (options->since && job->techniques.method != &method_evidence)
        return fail_argument(error, "--since needs --method evidence or mutation");
    if (!job->mutates)
        return options->budget ? fail_argument(error, "--budget needs --method mutation")
                               : CULPRIT_OK;
    job->budget = (struct budget){.mutants = USUAL_BUDGET};
    if (options->budget || is_project)
        TRY(parse_budget(&job->budget, options->budget ? options->budget : "60s", error));
    return check_mutation(job, error);
}

/* The components' names start from `root`, which in a project is its private copy. */
static culprit_status set_root(struct collection *job, const char *root, culprit_error *error)
{
    const struct project *project = job->subject.recipe.project;
    if (job->root)
        return CULPRIT_OK;
    TRY_MEMORY(job->root = span_copy(span_of(project ? project->root : root)), error);
    if (!job->study.input.source_root)
        job->study.input.source_root = job->root;
    TRY(study_find_source_root(&job->study));
    return techniques_join_study(&job->techniques, &job->study);
}

static culprit_status measure_changes(struct collection *job, culprit_spectrum *spectrum,
                                      culprit_error *error)
{
    size_t count = 0;
    if (job->options->since)
        TRY(changes_measure(&count, spectrum, &job->changes, job->root, error));
    if (job->options->since && !count)
        session_warn(&job->setup.session, "no code that is ranked has changed since '%.200s'",
                     job->options->since);
    return CULPRIT_OK;
}

static culprit_status measure_spectrum(void *data, culprit_spectrum *spectrum,
                                       const struct plain_run *run,
                                       const struct components *components, culprit_error *error)
{
    struct collection *job = data;
    TRY(set_root(job, components->root, error));
    TRY(measure_changes(job, spectrum, error));
    if (!job->mutates)
        return CULPRIT_OK;
    job->search = (struct repair_search){
        .subject = &job->subject,
        .build = run->build,
        .lines = components,
        .outcomes = &run->outcomes,
        .spectrum = spectrum,
        .technique = &job->techniques.list.items[0],
        .budget = job->budget,
        .wants_patch = true,
    };
    TRY(search_for_repairs(&job->search, error));
    techniques_use_method(&job->techniques, &method_mutation);
    return CULPRIT_OK;
}

static culprit_status collect_plainly(struct collection *job, culprit_error *error)
{
    SCOPED_PLAN(plan);
    SCOPED(plain_release)
    struct plain_run run = {.subject = &job->subject, .measure = measure_spectrum, .data = job};
    plan.counts_loops = job->mutates;
    TRY(plan_add_within(&plan, job->criteria, job->options->subject.probes, error));
    TRY(plain_collect(&run, &plan, error));
    return plain_store(job->writer, &run, job->criteria, job->name, error);
}

static culprit_status collect_by_dcc(struct collection *job, culprit_error *error)
{
    SCOPED(dcc_release) struct dcc dcc = {.subject = &job->subject, .zooming = job->zooming};
    SCOPED(culprit_spectrum_drop) culprit_spectrum *spectrum = NULL;
    TRY(dcc_collect(&dcc, error));
    TRY(dcc_make_spectrum(&spectrum, &dcc, job->name, error));
    TRY(set_root(job, dcc.rounds[0].components.root, error));
    TRY(measure_changes(job, spectrum, error));
    return culprit_writer_add(job->writer, spectrum, error);
}

static culprit_status write_store(struct collection *job, culprit_error *error)
{
    const char *store = job->options->store;
    job->name = subject_name(&job->subject);
    job->store = store ? span_copy(span_of(store)) : path_join(job->setup.session.folder, "run.h5");
    TRY_MEMORY(job->name && job->store, error);
    TRY(culprit_writer_new(&job->writer, job->study.context, job->store, error));
    bool uses_dcc;
    TRY(choose_strategy(&uses_dcc, job->options, &job->subject, error));
    TRY(uses_dcc ? collect_by_dcc(job, error) : collect_plainly(job, error));
    return culprit_writer_commit(job->writer, error);
}

/* Of several criteria, a report shows lines if they are there. */
static culprit_status write_report(struct collection *job, culprit_error *error)
{
    struct study *study = &job->study;
    const char *const paths[] = {job->store, NULL};
    SCOPED(culprit_corpus_drop) culprit_corpus *corpus = NULL;
    TRY(reading_open(&corpus, study->context, paths, &study->reading, error));
    size_t index = culprit_corpus_size(corpus) - 1;
    while (index && !span_ends_with(span_of(culprit_corpus_name(corpus, index)), "/line"))
        index--;
    if (culprit_corpus_size(corpus) > 1)
        job_note("the report is of %s; for another, add -o and use 'culprit report --select'",
                 culprit_corpus_name(corpus, index));
    SCOPED(culprit_spectrum_drop) culprit_spectrum *spectrum = NULL;
    TRY(culprit_corpus_load(&spectrum, corpus, index, error));

    /* The mutants are among the evidence by now. */
    culprit_techniques formulas = *job->options->ranking->techniques;
    formulas.method = job->mutates ? method_evidence.name : job->techniques.method->name;
    culprit_report_options options = CULPRIT_REPORT_OPTIONS_INIT;
    options.techniques = &formulas;
    options.distinct = job->options->ranking->distinct;
    return report_version(job->options->report, study, &options, job->techniques.list.items->name,
                          spectrum);
}

culprit_status collection_rank(struct collection *job, const culprit_rank_options *ranking,
                               struct destination destination, culprit_error *error)
{
    const char *const paths[] = {job->store, NULL};
    culprit_input input = job->study.input;
    input.paths = paths;
    SCOPED_STUDY(study);
    TRY(study_begin(&study, job->study.context, &input, error));
    return study_rank(&study, &job->techniques, ranking, destination);
}

void collection_note_search(const struct collection *job, bool is_followed_by_diff)
{
    const struct repair_search *search = &job->search;
    if (!job->mutates)
        return;
    const char *found = "";
    if (search->patch.size && is_followed_by_diff)
        found = "; all the tests pass with this one:";
    else if (!search->mutants_tried && search->had_failures)
        found = ", since no operator applies to the lines that the failing tests ran";
    job_note("tried %zu mutant%s%s", search->mutants_tried, plural(search->mutants_tried), found);
}

static bool has_source_of_program(const struct scope *scope, const struct names *sources)
{
    for (size_t i = 0; i < names_count(sources); i++) {
        SCOPED_FREE char *path = absolute_path(names_at(sources, i));
        if (path && scope_role(scope, path) == ROLE_PROGRAM)
            return true;
    }
    return !names_count(sources);
}

/* `run` ranks all that it is given, with two exceptions. A framework's cases are rows of their own,
 * so its code and theirs is left out. And a mutant of a test would mend it by taking its check
 * away. */
static culprit_status narrow_scope(struct collection *job, culprit_error *error)
{
    const struct subject_options *options = &job->options->subject;
    struct recipe *recipe = &job->subject.recipe;
    struct scope *scope = &recipe->scope;
    recipe->records_stacks = job->subject.reference_recipe.records_stacks = true;
    const bool has_cases = options->ctest && options->build;
    if (job->mutates)
        TRY_MEMORY(add_word_list(&scope->excluded, job->options->input->exclude), error);
    if (!has_cases && !job->mutates)
        return CULPRIT_OK;
    TRY_MEMORY(scope->root = span_copy(span_of(job->subject.folder)), error);
    scope->kind = SCOPE_WITHOUT_TESTS;
    if (!job->mutates || !has_source_of_program(scope, &recipe->sources))
        scope->kind = SCOPE_WITHOUT_FRAMEWORKS;
    /* Where the user has chosen the code, all of that stays. */
    if (options->probes || list_count(job->options->input->include))
        TRY_MEMORY(add_words(&scope->included, "*"), error);
    recipe->cases = has_cases ? CASES_OF_FRAMEWORKS : CASES_OF_NO_TESTS;
    job->subject.on_build_tested = note_left_out;
    return CULPRIT_OK;
}

culprit_status collection_run(struct collection *job, culprit_context *context,
                              culprit_error *error)
{
    const struct run_options *options = job->options;
    job->mutates = span_is_caseless(span_of(options->ranking->techniques->method), "mutation");
    job->input = *options->input;
    if (job->mutates)
        job->input.exclude = NULL;
    TRY(study_begin(&job->study, context, &job->input, error));
    TRY(take_options(job, error));
    TRY(setup_subject(&job->subject, &job->setup, context, &options->subject, &options->running,
                      error));
    if (!options->subject.project)
        TRY(narrow_scope(job, error));
    const struct project *project = job->subject.recipe.project;
    if (options->since)
        TRY(changes_find(&job->changes, &job->setup.session,
                         project ? project->root : job->subject.folder, options->since, error));
    TRY(review_attach(&job->review, &job->subject, options, error));
    TRY(check_test_files(&job->study.outputs, &job->subject.suite, error));
    TRY(write_store(job, error));
    return options->report ? write_report(job, error) : CULPRIT_OK;
}
