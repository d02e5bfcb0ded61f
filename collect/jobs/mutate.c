#include "base/paths.h"
#include "collect/jobs/sir_original.h"
#include "collect/strategies/mutation/files.h"
#include "collect/strategies/mutation/slices.h"
#include "collect/strategies/parts.h"
#include "collect/strategies/plain.h"
#include "io/files/outputs.h"
#include "io/files/publish.h"
#include "io/store/store.h"
#include "study/cluster.h"

#include <unistd.h>

enum { COMBINED_BY_DEFAULT = 100, SINGLES_TO_COMBINE = 1000 };

#define POOL_STORE "pool.h5"
#define MUTANTS_STORE "mutants.h5"
#define PARTS_FOLDER ".parts"
#define SHARD_FILE ".shard"

/* After the first two, one for each status. */
static const struct column columns[] = {
    TEXT_COLUMN("operator"),      COUNT_COLUMN("mutants"), COUNT_COLUMN("killed"),
    COUNT_COLUMN("crashed"),      COUNT_COLUMN("looped"),  COUNT_COLUMN("survived"),
    COUNT_COLUMN("not_compiled"),
};

struct mutate_job {
    const struct mutate_options *options;
    bool made_folder;
    char *name, *parts_folder;
    struct setup setup;
    struct sir_original sir; /* empty for any other program */
    struct subject subject;
    struct plain_run original;
    struct components lines;
    struct baseline baseline;
    struct mutations mutations;
    struct analysis analysis;
    struct slicing slicing;
    culprit_writer *pool, *mutants;
};

/* An MPI rank that leaves its parts for the first to join. */
static bool is_follower(const struct mutate_options *options)
{
    return options->cluster && options->shard > 1;
}

static void mutate_job_release(struct mutate_job *job)
{
    culprit_writer_free(job->pool);
    culprit_writer_free(job->mutants);
    /* These succeed only if nothing was written. */
    if (job->parts_folder && !is_follower(job->options))
        rmdir(job->parts_folder);
    if (job->made_folder)
        rmdir(job->options->folder);
    analysis_release(&job->analysis);
    mutations_release(&job->mutations);
    baseline_release(&job->baseline);
    components_release(&job->lines);
    plain_release(&job->original);
    subject_release(&job->subject);
    setup_release(&job->setup);
    sir_original_release(&job->sir);
    free(job->name);
    free(job->parts_folder);
}

static culprit_status check_options(const struct mutate_options *options, culprit_error *error)
{
    static const char *const written[] = {MUTANTS_FILE, KILLS_FILE, DIFFS_FILE, POOL_STORE,
                                          MUTANTS_STORE};
    if (!options->folder)
        return fail_argument(error, "name the folder of the mutants with -o DIR");
    if (options->order > ORDER_MAX)
        return fail_argument(error, "--order is past the limit of %d", ORDER_MAX);
    const bool is_sir = names_sir_subject(&options->subject);
    if (!is_sir && !can_build(&options->subject))
        return fail_argument(error, "mutants must be built: add --source FILE or --build COMMAND, "
                                    "or name the folder of a project or a SIR subject");
    if (!is_sir && (options->release || list_count(options->running.empty_headers)))
        return fail_argument(error,
                             "--select and --empty-header go with the folder of a SIR subject");
    if (!is_sir && options->cluster && (options->subject.build || options->subject.project))
        return fail_argument(
            error, "--mpi cannot go with --build or a project, since the ranks would build in one "
                   "folder; give each --shard a copy of the project");
    SCOPED_OUTPUTS(outputs);
    for (size_t i = 0; i < COUNT_OF(written); i++) {
        SCOPED_FREE char *path = path_join(options->folder, written[i]);
        TRY_MEMORY(path, error);
        TRY(outputs_add(&outputs, path, error));
    }
    TRY(outputs_check_input(&outputs, options->subject.tests, error));
    return outputs_check_input(&outputs, options->subject.probes, error);
}

static culprit_status choose_operators(unsigned *operators, const char *list, culprit_error *error)
{
    *operators = list ? 0 : (1u << PAPER_OPERATORS) - 1;
    for (struct span rest = span_of(list); rest.size;) {
        const struct span name = span_trim(span_next_field(&rest, ','));
        unsigned kind = 0;
        while (kind < PAPER_OPERATORS && !span_is_caseless(name, operator_names[kind]))
            kind++;
        if (kind == PAPER_OPERATORS)
            return fail_argument(error,
                                 "unknown operator '%.*s'; choose from LCO, LOR, CFD, MNR, SSO, "
                                 "AOI, VRO, MCO and NRO",
                                 SPAN_ARGS(name));
        *operators |= 1u << kind;
    }
    return CULPRIT_OK;
}

static culprit_status build_original(struct mutate_job *job, const struct plan *plan,
                                     culprit_error *error)
{
    struct subject *subject = &job->subject;
    struct sir_program *program = &job->sir.program;
    if (!program->release) {
        TRY_MEMORY(job->name = subject_name(subject), error);
        job->analysis.name = job->name;
        return subject_build(&job->original.build, subject, plan, error);
    }
    TRY(sir_build_original(&job->original.build, &subject->recipe, program, subject->collector,
                           plan, error));
    const char *copy = subject->recipe.private_folder;
    free(subject->folder);
    subject->folder = span_copy(span_of(copy ? copy : program->release->original));
    job->name = span_copy(span_of(program->release->program));
    job->analysis.name = program->release->name;
    TRY_MEMORY(subject->folder && job->name, error);
    return CULPRIT_OK;
}

static unsigned pool_criteria(const struct mutate_job *job)
{
    if (job->subject.collector->driver->lacks_branches)
        return ONLY(CRITERION_LINE) | ONLY(CRITERION_FUNCTION);
    return ONLY(CRITERION_BLOCK) | ONLY(CRITERION_BRANCH) | ONLY(CRITERION_PREDICATE);
}

/* A test that says nothing of what it expects must do what the original did. One that the original
 * fails is usually left out. */
static culprit_status run_original(struct mutate_job *job, culprit_error *error)
{
    struct subject *subject = &job->subject;
    struct plain_run *original = &job->original;
    SCOPED_PLAN(plan);
    plan.counts_loops = true;
    TRY(plan_add_within(&plan, pool_criteria(job) | ONLY(CRITERION_LINE),
                        job->options->subject.probes, error));
    original->subject = subject;
    TRY(build_original(job, &plan, error));
    if (!subject->reference.count && subject->tests_path && !subject->suite.tests.items[0].expected)
        TRY(subject_run_reference(subject, original->build, error));
    const struct test_batch batch = subject_batch(subject);
    if (subject->recipe.project)
        TRY(subject_run_all(&original->outcomes, subject, original->build, error));
    else
        TRY(build_run(&original->outcomes, original->build, &batch, error));

    const size_t tests = original->outcomes.count;
    TRY(subject_keep_judged(subject, &original->outcomes, job->options->keeps_failures, error));
    const size_t kept = original->outcomes.count;
    if (!kept)
        return fail_input(error, "the program passes no test, so none can kill a mutant; 'culprit "
                                 "run --results FILE' shows why");
    if (kept < tests)
        job_warn(
            "left out %zu of %zu tests, which the program itself does not pass, or not twice alike",
            tests - kept, tests);

    TRY(subject_components(&job->lines, subject, original->build, CRITERION_LINE, error));
    job->baseline = (struct baseline){
        .subject = subject,
        .build = original->build,
        .lines = &job->lines,
        .outcomes = &original->outcomes,
        .typical = &original->outcomes,
    };
    return baseline_index(&job->baseline, error);
}

/* Shards write files of the same names, so two in one folder would replace each other's. */
static culprit_status claim_folder(const struct mutate_options *options, bool is_made,
                                   culprit_error *error)
{
    SCOPED_FREE char *path = path_join(options->folder, SHARD_FILE);
    SCOPED_BUFFER(own);
    SCOPED_BUFFER(found);
    TRY_MEMORY(path, error);
    if (!options->shards || options->cluster) {
        if (is_made)
            unlink(path);
        return CULPRIT_OK;
    }
    buffer_printf(&own, "%u/%u", options->shard, options->shards);
    if (read_whole_file(&found, path, MIB, NULL) == CULPRIT_OK &&
        !span_equal(buffer_span(&found), buffer_span(&own)))
        return fail_argument(error, "%s holds shard %.20s; give each shard a folder of its own",
                             options->folder, buffer_text(&found));
    return is_made ? publish_text(path, &own, error) : CULPRIT_OK;
}

static culprit_status open_stores(struct mutate_job *job, culprit_error *error)
{
    const char *folder = job->options->folder;
    culprit_context *context = job->setup.session.context;
    SCOPED_FREE char *pool = path_join(folder, POOL_STORE);
    SCOPED_FREE char *mutants = path_join(folder, MUTANTS_STORE);
    job->parts_folder = path_join(folder, PARTS_FOLDER);
    TRY_MEMORY(job->parts_folder && pool && mutants, error);
    job->made_folder = !is_folder(folder);
    TRY(make_folders(job->parts_folder, error));
    if (is_follower(job->options))
        return CULPRIT_OK;
    TRY(claim_folder(job->options, true, error));
    TRY(culprit_writer_new(&job->pool, context, pool, error));
    return culprit_writer_new(&job->mutants, context, mutants, error);
}

static culprit_status choose_mutants(struct mutate_job *job, culprit_error *error)
{
    const struct mutate_options *options = job->options;
    if (options->order <= 1) {
        const uint64_t most = options->max ? options->max : UINT64_MAX;
        return choose_single_mutants(&job->analysis, &job->mutations, most, options->seed, error);
    }
    SCOPED(analysis_release) struct analysis singles = {.baseline = &job->baseline};
    TRY(choose_single_mutants(&singles, &job->mutations, SINGLES_TO_COMBINE, options->seed, error));
    TRY(analysis_begin(&singles, singles.mutants.count, error));
    TRY(analysis_run(&singles, (struct mutant_range){0, singles.mutants.count}, NULL, error));
    const uint64_t count = options->max ? options->max : COMBINED_BY_DEFAULT;
    return choose_combined_mutants(&job->analysis, &singles, options->order, count, options->seed,
                                   error);
}

/* PAPER_OPERATORS stands for all mutants. One with several mutations has no operator of its own. */
static void put_summary(struct rows *rows, const struct analysis *analysis,
                        struct mutant_range range, size_t kind)
{
    const bool is_all = kind == PAPER_OPERATORS;
    size_t counts[MUTANT_STATUSES] = {0}, total = 0;
    for (size_t i = range.first; i < range.end; i++) {
        const struct mutant *mutant = &analysis->mutants.items[i];
        if (is_all || (mutant->order == 1 && mutant->mutations[0]->kind == kind)) {
            counts[analysis->statuses[i]]++;
            total++;
        }
    }
    if (!total)
        return;
    rows_text(rows, span_of(is_all ? "all" : operator_names[kind]));
    rows_count(rows, total);
    for (size_t status = 0; status < MUTANT_STATUSES; status++)
        rows_count(rows, counts[status]);
}

static culprit_status sum_up(struct sink *sink, const struct mutate_job *job,
                             struct mutant_range range, culprit_error *error)
{
    const struct analysis *analysis = &job->analysis;
    TRY(sink_open(sink, schema_of(columns, COUNT_OF(columns)), error));
    SCOPED_PIECE(piece, sink);
    for (size_t kind = 0; kind <= PAPER_OPERATORS; kind++)
        put_summary(&piece.rows, analysis, range, kind);
    TRY(sink_take(sink, &piece, error));
    TRY(sink_finish(sink, error));
    const size_t resumed = job->slicing.resumed, tested = analysis->planned - resumed;
    if (resumed)
        job_note("%zu mutant%s resumed from an earlier run", resumed, plural(resumed));
    if (tested)
        job_note("wrote %s: a mutant took %.1f ms to compile, and needed %.0f%% of the tests",
                 job->options->folder, 1000 * analysis->build_seconds / (double)tested,
                 100.0 * (double)analysis->tests_run /
                     (double)(tested * job->original.outcomes.count));
    else
        job_note("wrote %s", job->options->folder);
    return CULPRIT_OK;
}

static culprit_status take_no_record(void *data, const void *record, size_t size,
                                     culprit_error *error)
{
    (void)data, (void)record, (void)size, (void)error;
    return CULPRIT_OK;
}

static culprit_status run_and_write(struct sink *sink, struct mutate_job *job, culprit_error *error)
{
    const struct mutate_options *options = job->options;
    const struct shard shard = {.index = MAX(options->shard, 1) - 1, .count = options->shards};
    struct mutant_range range = shard_range(&job->analysis, shard);
    job->slicing = (struct slicing){.analysis = &job->analysis, .folder = job->parts_folder};
    TRY(run_slices(&job->slicing, range, error));
    /* The ranks only wait for each other here, since their results are in their parts. */
    TRY(cluster_gather(options->cluster, take_no_record, NULL, error));
    if (is_follower(options))
        return CULPRIT_OK;

    TRY(join_slices(job->mutants, &job->slicing, range, error));
    for (uint32_t rank = 1; options->cluster && rank < options->shards; rank++) {
        const struct shard other = {.index = rank, .count = options->shards};
        const struct mutant_range more = shard_range(&job->analysis, other);
        TRY(join_slices(job->mutants, &job->slicing, more, error));
        range.end = more.end;
    }
    TRY(plain_store(job->pool, &job->original, pool_criteria(job), job->name, error));
    TRY(culprit_writer_commit(job->mutants, error));
    TRY(culprit_writer_commit(job->pool, error));
    TRY(write_mutant_files(options->folder, &job->analysis, range, error));
    TRY(remove_parts(job->parts_folder, error));
    return sum_up(sink, job, range, error);
}

culprit_status collect_mutate(culprit_table **out, culprit_context *context,
                              const struct mutate_options *options, const culprit_output *output,
                              culprit_error *error)
{
    SCOPED_JOB(context);
    SCOPED_SINK(sink);
    unsigned operators;
    TRY(sink_init(&sink, (struct destination){.table = out, .output = output}, false, error));
    TRY(check_options(options, error));
    TRY(claim_folder(options, false, error));
    TRY(choose_operators(&operators, options->operators, error));

    SCOPED(mutate_job_release) struct mutate_job job = {.options = options};
    if (names_sir_subject(&options->subject))
        TRY(setup_sir_original(&job.sir, &job.subject, &job.setup, &options->subject,
                               options->release, &options->running, context, error));
    else
        TRY(setup_subject(&job.subject, &job.setup, context, &options->subject, &options->running,
                          error));
    TRY(run_original(&job, error));
    struct build *build = job.original.build;
    const struct wanted_mutations wanted = {.lines = &job.lines, .operators = operators};
    TRY(driver_of(build)->find_mutations(&job.mutations, build, &wanted, error));
    if (!job.mutations.all.count)
        return fail_input(
            error, "the operators found nothing to change in the functions that the tests load");

    job.analysis.baseline = &job.baseline;
    job.analysis.program = job.name;
    TRY(open_stores(&job, error));
    TRY(choose_mutants(&job, error));
    return run_and_write(&sink, &job, error);
}

culprit_status collect_read_mutant(struct buffer *diff, const char *folder, const char *id,
                                   culprit_error *error)
{
    return read_mutant_diff(diff, folder, id, error);
}
