#include "collect/drivers/native/cases/case_runner.h"

#include "collect/drivers/native/cases/rows.h"
#include "engine/spectrum/tile.h"

#include <signal.h>

/* A home-made test may depend on those before it, so at first they run again each time. */
enum { RESUMPTIONS_WITH_REPLAY = 8, RESUMPTIONS_MAX = 200 };

struct command_state {
    struct case_rows rows;   /* from all its runs */
    struct case_rows latest; /* from the last, until they join those */
    struct outcome figures;  /* the largest of its runs, and all the mutants that they infected */
    char *output;            /* of its first run, if the batch keeps output */
};

struct case_run {
    const struct suite *commands;
    struct process_runner setting;
    struct test_batch batch; /* of the commands */
    struct command_state *states;
    struct case_hashes *passed_over;
    bool *chosen;
    struct outcomes outcomes, typical;
};

static void case_run_release(struct case_run *run)
{
    for (size_t i = 0; run->states && run->passed_over && i < run->commands->tests.count; i++) {
        case_rows_release(&run->states[i].rows);
        case_rows_release(&run->states[i].latest);
        outcome_release(&run->states[i].figures);
        free(run->states[i].output);
        free(run->passed_over[i].all.items);
    }
    free(run->states);
    free(run->passed_over);
    free(run->chosen);
    outcomes_release(&run->outcomes);
    outcomes_release(&run->typical);
}

static culprit_status case_run_init(struct case_run *run, const struct suite *commands,
                                    const struct process_runner *setting,
                                    const struct test_batch *batch, culprit_error *error)
{
    const size_t count = commands->tests.count;
    *run = (struct case_run){
        .commands = commands,
        .setting = *setting,
        .batch = *batch,
        .states = allocate_zeroed(count, sizeof *run->states),
        .passed_over = allocate_zeroed(count, sizeof *run->passed_over),
        .chosen = allocate_zeroed(count, sizeof *run->chosen),
    };
    TRY_MEMORY(run->states && run->passed_over && run->chosen, error);
    run->batch.suite = commands;
    run->batch.chosen = run->chosen;
    run->batch.reference = run->batch.typical = NULL;
    return CULPRIT_OK;
}

static culprit_status observe(void *data, size_t test, const struct worker *worker,
                              struct span output, culprit_error *error)
{
    struct case_run *run = data;
    const struct finished_command finished = {
        .suite = run->commands,
        .command = &run->commands->tests.items[test],
        .outcome = &run->outcomes.items[test],
        .worker = worker,
        .output = output,
        .symbolizer = run->batch.explains_failures ? run->setting.symbolizer : NULL,
    };
    case_rows_release(&run->states[test].latest);
    return make_case_rows(&run->states[test].latest, &finished, error);
}

static void take_largest_figures(struct outcome *to, const struct outcome *from)
{
    to->loops = MAX(to->loops, from->loops);
    to->stack = MAX(to->stack, from->stack);
    to->seconds = MAX(to->seconds, from->seconds);
}

static void keep_figures(struct command_state *state, struct outcome *outcome, size_t scouted)
{
    take_largest_figures(&state->figures, outcome);
    if (!state->output)
        state->output = TAKE(outcome->output);
    if (!state->figures.infected)
        state->figures.infected = TAKE(outcome->infected);
    else if (outcome->infected)
        add_bits(state->figures.infected, outcome->infected, words_for(scouted));
}

/* A test that was never started has no marks. */
static culprit_status add_unstarted(struct case_rows *rows, const struct test *command,
                                    const struct outcome *outcome, culprit_error *error)
{
    TRY_MEMORY(vector_push(&rows->all, (struct case_row){0}), error);
    TRY_MEMORY(rows->all.items[0].name = span_copy(span_of(command->name)), error);
    return copy_outcome(&rows->all.items[0].outcome, outcome, error);
}

/* Keeps the rows that are new. *is_cut says that one of those may have ended the run early. */
static culprit_status keep_new_rows(bool *is_cut, struct command_state *state, bool is_first,
                                    culprit_error *error)
{
    SCOPED_NAME_SET(known);
    for (size_t i = 0; i < state->rows.all.count; i++)
        TRY_MEMORY(name_set_add(&known, span_of(state->rows.all.items[i].key)) != NAME_NOT_FOUND,
                   error);
    *is_cut = false;
    state->rows.programs += state->latest.programs;
    for (size_t i = 0; i < state->latest.all.count; i++) {
        struct case_row *row = &state->latest.all.items[i];
        /* With cases passed over, a failure of the whole may be our own doing. */
        const bool is_suspect = !row->hash && (!row->key || row->outcome.verdict == VERDICT_FAIL) &&
                                !row->outcome.ending;
        if (!is_first && (is_suspect || name_set_find(&known, span_of(row->key)) != NAME_NOT_FOUND))
            continue;
        TRY_MEMORY(vector_push(&state->rows.all, *row), error);
        *is_cut |= row->ended_run;
        *row = (struct case_row){0};
    }
    case_rows_release(&state->latest);
    return CULPRIT_OK;
}

static int compare_hashes(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void sort_hashes(struct case_hashes *hashes)
{
    sort_array(hashes->all.items, hashes->all.count, sizeof(uint64_t), compare_hashes);
}

static culprit_status pass_over_done(struct case_hashes *hashes, const struct case_rows *rows,
                                     unsigned resumptions, culprit_error *error)
{
    for (size_t i = 0; i < rows->all.count; i++) {
        const struct case_row *row = &rows->all.items[i];
        const bool is_done =
            row->ended_run || row->is_listened || resumptions >= RESUMPTIONS_WITH_REPLAY;
        if (row->hash && is_done &&
            !(hashes->all.count && bsearch(&row->hash, hashes->all.items, hashes->all.count,
                                           sizeof row->hash, compare_hashes))) {
            TRY_MEMORY(vector_push(&hashes->all, row->hash), error);
            sort_hashes(hashes);
        }
    }
    return CULPRIT_OK;
}

/* Says what may be due to our passing over the cases that ended earlier runs. */
static culprit_status note_resumption(struct case_run *run, struct command_state *state,
                                      const struct test *command, culprit_error *error)
{
    const char *first = NULL;
    for (size_t i = 0; !first && i < state->rows.all.count; i++)
        if (state->rows.all.items[i].ended_run)
            first = state->rows.all.items[i].name;
    if (first && state->latest.has_unjudged_cases)
        session_warn(run->setting.pool->session,
                     "the cases after '%.200s' are left out, since '%.200s' fails without that "
                     "case and does not show which others do",
                     first, command->name);
    for (size_t i = 0; first && i < state->latest.all.count; i++) {
        struct case_row *row = &state->latest.all.items[i];
        if (row->is_listened || row->outcome.ending != ENDING_CRASH ||
            row->outcome.status == SIGABRT)
            continue;
        char *message = text_printf("%sthis ran without %s, on which it may depend\n",
                                    span_of(row->outcome.message).data, first);
        TRY_MEMORY(message, error);
        free(row->outcome.message);
        row->outcome.message = message;
    }
    return CULPRIT_OK;
}

/* Decides whether the command is to run again. */
static culprit_status finish_command(struct case_run *run, size_t index, unsigned resumptions,
                                     culprit_error *error)
{
    struct command_state *state = &run->states[index];
    struct outcome *outcome = &run->outcomes.items[index];
    const struct test *command = &run->commands->tests.items[index];
    if (outcome->ran && !state->latest.all.count && !state->latest.programs && !resumptions)
        TRY(add_unstarted(&state->latest, command, outcome, error));
    keep_figures(state, outcome, run->batch.scouted);
    if (resumptions && run->batch.explains_failures)
        TRY(note_resumption(run, state, command, error));
    bool is_cut;
    TRY(keep_new_rows(&is_cut, state, !resumptions, error));
    run->chosen[index] = is_cut && !(run->batch.expects_no_hang && !outcome_is_finished(outcome));
    if (run->chosen[index] && resumptions == RESUMPTIONS_MAX) {
        run->chosen[index] = false;
        session_warn(run->setting.pool->session,
                     "test '%.200s' ended early more than the limit of %d times, so its last cases "
                     "did not run",
                     command->name, RESUMPTIONS_MAX);
    }
    return run->chosen[index]
               ? pass_over_done(&run->passed_over[index], &state->rows, resumptions, error)
               : CULPRIT_OK;
}

static culprit_status run_commands(struct case_run *run, culprit_error *error)
{
    const size_t count = run->commands->tests.count;
    const struct case_observer observer = {
        .passed_over = run->passed_over, .observe = observe, .data = run};
    struct process_runner setting = run->setting;
    setting.observer = &observer;
    for (unsigned resumptions = 0; memchr(run->chosen, true, count); resumptions++) {
        outcomes_release(&run->outcomes);
        TRY(outcomes_init(&run->outcomes, count, error));
        TRY(run_as_processes(&run->outcomes, &setting, &run->batch, error));
        for (size_t i = 0; i < count; i++)
            if (run->chosen[i])
                TRY(finish_command(run, i, resumptions, error));
    }
    return CULPRIT_OK;
}

static culprit_status take_outcome(struct outcome *outcome, const struct case_row *row,
                                   const struct case_run *run, size_t command, culprit_error *error)
{
    const struct command_state *state = &run->states[command];
    TRY(copy_outcome(outcome, &row->outcome, error));
    take_largest_figures(outcome, &state->figures);
    if (run->batch.keeps_output)
        TRY_MEMORY(outcome->output =
                       span_copy(span_of(row->key ? outcome->message : state->output)),
                   error);
    if (state->figures.infected)
        TRY_MEMORY(outcome->infected = allocate_copy(
                       state->figures.infected, words_for(run->batch.scouted), sizeof(uint64_t)),
                   error);
    return CULPRIT_OK;
}

/* Two programs may each have a case of one name. A command keeps its own name, whatever that is. */
static culprit_status name_uniquely(struct test *test, struct name_set *names,
                                    const struct case_row *row, const struct test *command,
                                    culprit_error *error)
{
    SCOPED_BUFFER(name);
    struct span owner = span_of(row->key);
    owner = command->runs_many ? span_next_field(&owner, '\t') : span_of(command->name);
    if (row->is_listened && name_set_find(names, span_of(row->name)) != NAME_NOT_FOUND)
        buffer_printf(&name, "%.*s:", SPAN_ARGS(owner));
    buffer_append_text(&name, row->name);
    const size_t size = name.size;
    for (size_t n = 2; row->key && name_set_find(names, buffer_span(&name)) != NAME_NOT_FOUND;
         n++) {
        name.size = size;
        buffer_printf(&name, " #%zu", n);
    }
    TRY_MEMORY(!name.failed && name_set_add(names, buffer_span(&name)) != NAME_NOT_FOUND, error);
    TRY_MEMORY(test->name = span_copy(buffer_span(&name)), error);
    return CULPRIT_OK;
}

static culprit_status make_commands(struct suite *suite, culprit_error *error)
{
    struct suite *commands = suite->commands = allocate_zeroed(1, sizeof *commands);
    TRY_MEMORY(commands, error);
    commands->origin = suite->origin;
    TRY_MEMORY(commands->folder = span_copy(span_of(suite->folder)), error);
    commands->tests = suite->tests;
    memset(&suite->tests, 0, sizeof suite->tests);
    return CULPRIT_OK;
}

culprit_status find_cases(struct outcomes *outcomes, size_t *programs, struct suite *suite,
                          const struct process_runner *setting, const struct test_batch *batch,
                          culprit_error *error)
{
    TRY(make_commands(suite, error));
    const size_t count = suite->commands->tests.count;
    SCOPED(case_run_release) struct case_run run = {0};
    TRY(case_run_init(&run, suite->commands, setting, batch, error));
    memset(run.chosen, true, count);
    TRY(run_commands(&run, error));

    size_t rows = *programs = 0;
    for (size_t c = 0; c < count; c++) {
        rows += run.states[c].rows.all.count;
        *programs += run.states[c].rows.programs;
    }
    TRY(outcomes_init(outcomes, rows, error));
    SCOPED_NAME_SET(names);
    for (size_t c = 0; c < count; c++) {
        const struct test *command = &suite->commands->tests.items[c];
        for (size_t i = 0; i < run.states[c].rows.all.count; i++) {
            struct case_row *row = &run.states[c].rows.all.items[i];
            struct test *test;
            TRY(take_outcome(&outcomes->items[suite->tests.count], row, &run, c, error));
            TRY(suite_add(suite, &test, error));
            TRY(name_uniquely(test, &names, row, command, error));
            test->command = c;
            test->key = TAKE(row->key);
            test->case_hash = row->hash;
            test->runs_alone = test->is_depended_on = command->is_depended_on;
            outcome_release(&row->outcome);
        }
    }
    return CULPRIT_OK;
}

static culprit_status choose_commands(struct case_run *run, const struct test_batch *batch,
                                      culprit_error *error)
{
    const struct suite *cases = batch->suite;
    const size_t count = run->commands->tests.count;
    SCOPED_FREE bool *is_whole = allocate_zeroed(count, sizeof *is_whole);
    TRY_MEMORY(is_whole, error);
    if (outcome_in(batch->typical, 0)) {
        TRY(outcomes_init(&run->typical, count, error));
        run->batch.typical = &run->typical;
    }
    for (size_t i = 0; i < cases->tests.count; i++) {
        const struct test *test = &cases->tests.items[i];
        run->chosen[test->command] |= batch_has(batch, i);
        is_whole[test->command] |=
            batch_has(batch, i) && (!test->case_hash || batch->runs_whole_commands);
        if (run->typical.count)
            take_largest_figures(&run->typical.items[test->command], outcome_in(batch->typical, i));
    }
    for (size_t i = 0; i < cases->tests.count; i++) {
        const struct test *test = &cases->tests.items[i];
        if (test->case_hash && !batch_has(batch, i) && !is_whole[test->command])
            TRY_MEMORY(vector_push(&run->passed_over[test->command].all, test->case_hash), error);
    }
    for (size_t c = 0; c < count; c++)
        sort_hashes(&run->passed_over[c]);
    return CULPRIT_OK;
}

/* A run may have other rows than the first did. A failure that cannot be laid to one case counts
 * for each that is missing, and a command that was one row fails if any of its cases does. */
static const struct case_row *row_for(const struct case_rows *rows, const struct test *test)
{
    const struct case_row *row = find_case_row(rows, test->key);
    for (size_t i = 0; !row && i < rows->all.count; i++) {
        const struct case_row *other = &rows->all.items[i];
        if (other->outcome.verdict == VERDICT_FAIL && (!other->hash || !test->case_hash))
            row = other;
    }
    return row || test->case_hash || !rows->programs || !rows->all.count ? row : rows->all.items;
}

culprit_status run_cases(struct outcomes *outcomes, const struct process_runner *setting,
                         const struct test_batch *batch, culprit_error *error)
{
    SCOPED(case_run_release) struct case_run run = {0};
    TRY(case_run_init(&run, batch->suite->commands, setting, batch, error));
    TRY(choose_commands(&run, batch, error));
    TRY(run_commands(&run, error));
    for (size_t i = 0; i < outcomes->count; i++) {
        const struct test *test = &batch->suite->tests.items[i];
        const struct case_row *row =
            batch_has(batch, i) ? row_for(&run.states[test->command].rows, test) : NULL;
        if (row)
            TRY(take_outcome(&outcomes->items[i], row, &run, test->command, error));
    }
    return CULPRIT_OK;
}
