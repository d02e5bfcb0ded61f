#include "base/paths.h"
#include "study/study.h"
#include "study/suites/page.h"
#include "study/suites/plots.h"
#include "study/suites/tables.h"

#include <unistd.h>

enum { USUAL_SUITES = 25, SUITES_MAX = 100000 };

/* In the order of enum suite_table, and then all of those that have faults. */
#define TABLE_CHOICES "summary|operators|coverage|t-tests|keep|all"
enum { ALL_TABLES = SUITES_KEEP + 1 };

struct suites_job {
    struct study study;
    culprit_suites_options options;
    unsigned table; /* among TABLE_CHOICES */
    struct sink sink;
    struct plot_requests plots;
    struct criteria_study criteria;

    struct names pool_paths;
    VECTOR(const char *) paths;
    struct tree tree;
    struct file *kills, *mutants; /* if the options name them */
};

static void suites_job_release(struct suites_job *job)
{
    criteria_release(&job->criteria);
    free(job->plots.all.items);
    sink_release(&job->sink);
    if (job->tree.context)
        tree_release(&job->tree);
    study_release(&job->study);
    names_release(&job->pool_paths);
    free((void *)job->paths.items);
}

static culprit_status check_options(struct suites_job *job, culprit_error *error)
{
    const culprit_suites_options *options = &job->options;
    const char *path = job->sink.output.path;
    TRY(option_choose(&job->table, "table", options->table, TABLE_CHOICES, error));
    if (options->per_suite && options->table)
        return fail_argument(error, "choose one of `per_suite` and `table`");
    if (job->table == ALL_TABLES &&
        !(sink_is_for_people(&job->sink) && span_is(span_of(path), "-")))
        return fail_argument(error, "`table` all is for people to read on the standard output");
    if (options->count > SUITES_MAX)
        return fail_argument(error, "`count` is past the limit of %d", SUITES_MAX);
    if (options->report && !span_starts_with(span_of(path_ending(options->report)), ".htm"))
        return fail_argument(error, "this report is a page, so its name must end in .html");
    TRY(study_add_output(&job->study, options->report));
    TRY(plot_requests_take(&job->plots, &job->study, options->plot, SUITES_PLOTS, path));
    TRY(outputs_check_input(&job->study.outputs, options->kills, error));
    return outputs_check_distinct(path, options->report, "report", error);
}

/* A folder that `mutate` wrote stands for its pool: its mutants are no criteria. */
static culprit_status open_pools(struct suites_job *job, culprit_error *error)
{
    const culprit_list given = job->study.input.paths;
    for (size_t i = 0; i < list_count(given); i++) {
        SCOPED_FREE char *pool = path_join(given[i], "pool.h5");
        TRY_MEMORY(pool, error);
        const char *path = access(pool, F_OK) == 0 ? pool : given[i];
        TRY_MEMORY(names_add(&job->pool_paths, span_of(path)), error);
    }
    for (size_t i = 0; i < names_count(&job->pool_paths); i++)
        TRY_MEMORY(vector_push(&job->paths, names_at(&job->pool_paths, i)), error);
    TRY_MEMORY(vector_push(&job->paths, NULL), error);
    job->study.input.paths = job->paths.items;
    return study_open_corpus(&job->study);
}

static culprit_status take_named_faults(struct suites_job *job, culprit_error *error)
{
    SCOPED_FREE char *folder = folder_of(job->options.kills);
    TRY_MEMORY(folder, error);
    SCOPED_FREE char *beside = path_join(folder, "mutants.csv");
    TRY_MEMORY(beside, error);
    tree_init(&job->tree, job->study.context);
    if (access(beside, F_OK) == 0)
        TRY(tree_take_file(&job->mutants, &job->tree, beside, error));
    return tree_take_file(&job->kills, &job->tree, job->options.kills, error);
}

static culprit_status add_version(struct suites_job *job, size_t index, culprit_error *error)
{
    const struct study *study = &job->study;
    SCOPED(culprit_spectrum_drop) culprit_spectrum *spectrum = NULL;
    TRY(culprit_corpus_load(&spectrum, study->corpus, index, error));
    say_warnings_of(spectrum);
    const struct file *kills = job->kills, *mutants = job->mutants;
    if (!kills) {
        TRY(corpus_find_near(&kills, study->corpus, index, "kills", error));
        TRY(corpus_find_near(&mutants, study->corpus, index, "mutants", error));
    }
    TRY(outputs_check_input(&study->outputs, kills ? kills->path : NULL, error));
    TRY(outputs_check_input(&study->outputs, mutants ? mutants->path : NULL, error));

    const size_t known_programs = job->criteria.programs.count;
    TRY(criteria_add(&job->criteria, spectrum, kills, mutants, error));
    if (kills && job->criteria.programs.count > known_programs) {
        const struct names *warnings = &job->criteria.programs.items[known_programs].kills.warnings;
        for (size_t i = 0; i < names_count(warnings); i++)
            job_warn("%s: %s", kills->path, names_at(warnings, i));
    }
    return CULPRIT_OK;
}

static culprit_status pick_suites(struct suites_job *job, culprit_error *error)
{
    const size_t versions = culprit_corpus_size(job->study.corpus);
    job->criteria.suite_count = job->options.count ? job->options.count : USUAL_SUITES;
    job->criteria.seed = seed_or_default(job->options.seed);
    for (size_t i = 0; i < versions; i++) {
        job_begin_stage((double)i / (double)versions, 0.5 / (double)versions);
        TRY(job_check(error));
        TRY(add_version(job, i, error));
    }
    return criteria_finish(&job->criteria, error);
}

static bool has_faults(const struct criteria_study *criteria)
{
    for (size_t i = 0; i < criteria->programs.count; i++)
        if (criteria->programs.items[i].kills.test_count)
            return true;
    return false;
}

static culprit_status write_table(struct sink *sink, const struct criteria_study *criteria,
                                  enum suite_table which, culprit_error *error)
{
    TRY(sink_open(sink, suite_table_schema(which), error));
    SCOPED_PIECE(piece, sink);
    put_suite_table(&piece.rows, criteria, which);
    TRY(sink_take(sink, &piece, error));
    return sink_finish(sink, error);
}

static culprit_status write_following_tables(const struct suites_job *job, culprit_error *error)
{
    culprit_output text = job->sink.output;
    text.on_rows = NULL;
    for (enum suite_table which = SUITES_OPERATORS; which <= SUITES_T_TESTS; which++) {
        SCOPED_SINK(sink);
        TRY(sink_init(&sink, (struct destination){.output = &text}, false, error));
        sink.file.follows_another = true;
        TRY(write_table(&sink, &job->criteria, which, error));
    }
    return CULPRIT_OK;
}

static culprit_status write_tables(struct suites_job *job, culprit_error *error)
{
    enum suite_table which = has_faults(&job->criteria) ? SUITES_SUMMARY : SUITES_KEEP;
    if (job->options.per_suite)
        which = SUITES_EACH;
    else if (job->options.table && job->table != ALL_TABLES)
        which = (enum suite_table)job->table;
    TRY(write_table(&job->sink, &job->criteria, which, error));
    if (job->table == ALL_TABLES && which == SUITES_SUMMARY)
        TRY(write_following_tables(job, error));
    return CULPRIT_OK;
}

culprit_status culprit_study_suites(culprit_table **out, culprit_context *context,
                                    const culprit_input *input, const culprit_suites_options *given,
                                    const culprit_output *output, culprit_error *error)
{
    SCOPED(culprit_table_drop) culprit_table *table = NULL;
    SCOPED(suites_job_release) struct suites_job job = {0};
    TRY(study_begin(&job.study, context, input, error));
    error = job.study.error;
    TAKE_OPTIONS(culprit_suites_options, options, given, CULPRIT_SUITES_OPTIONS_INIT, error);
    job.options = options;
    TRY(study_add_sink(&job.study, &job.sink, (struct destination){out ? &table : NULL, output},
                       false));
    TRY(check_options(&job, error));
    if (options.kills)
        TRY(take_named_faults(&job, error));
    TRY(open_pools(&job, error));
    TRY(pick_suites(&job, error));

    if ((options.report || job.plots.all.count) && !has_faults(&job.criteria))
        return fail_input(error, "`%s` needs faults; add `kills` FILE",
                          options.report ? "report" : "plot");
    TRY(job_complete(error));
    if (options.report)
        TRY(write_criteria_page(options.report, &job.criteria, error));
    for (size_t i = 0; i < job.plots.all.count; i++)
        TRY(write_suites_plot(&job.plots.all.items[i], &job.criteria, error));
    TRY(write_tables(&job, error));
    study_warn_of_idle_options(&job.study);
    if (out)
        *out = TAKE(table);
    return CULPRIT_OK;
}
