#include "collect/strategies/mutation/repair.h"

#include "base/random.h"
#include "collect/strategies/mutation/diff.h"
#include "collect/strategies/mutation/visit.h"

#include <float.h>
#include <math.h>

/* How many tests of each verdict a mutant gets at first and at most, and how many it may break
 * before it gets no more. */
enum {
    FIRST_FAILING = 6,
    FAILING_MAX = 24,
    FIRST_PASSING = 12,
    PASSING_MAX = 400,
    BROKEN_ENOUGH = 3
};

/* Of the tests that had one verdict, and reach a mutant. */
struct sample {
    size_t reaching, run;
    size_t turned; /* those that were run and got another verdict */
};

struct trial {
    struct sample failing, passing;
    double score; /* from 0 to 1 */
};

struct search_state {
    struct repair_search *search;
    struct baseline baseline;
    struct outcomes typical;
    struct mutations mutations;
    VECTOR(struct mutant) mutants;
    struct trial *trials; /* of each mutant */
    uint32_t *test_order;
    atomic_size_t tried;
};

static void search_state_release(struct search_state *state)
{
    baseline_release(&state->baseline);
    outcomes_release(&state->typical);
    mutations_release(&state->mutations);
    free(state->mutants.items);
    free(state->trials);
    free(state->test_order);
}

/* A test that hung says nothing of how long it should take, so it gets the longest of the rest. */
static culprit_status find_typical(struct outcomes *typical, const struct outcomes *outcomes,
                                   culprit_error *error)
{
    TRY(outcomes_init(typical, outcomes->count, error));
    struct outcome longest = {0};
    for (size_t test = 0; test < outcomes->count; test++) {
        const struct outcome *outcome = &outcomes->items[test];
        if (outcome_is_finished(outcome)) {
            longest.loops = MAX(longest.loops, outcome->loops);
            longest.stack = MAX(longest.stack, outcome->stack);
            longest.seconds = MAX(longest.seconds, outcome->seconds);
        }
    }
    for (size_t test = 0; test < outcomes->count; test++) {
        const struct outcome *outcome = &outcomes->items[test];
        const struct outcome *model = outcome_is_finished(outcome) ? outcome : &longest;
        typical->items[test] = (struct outcome){
            .loops = model->loops, .stack = model->stack, .seconds = model->seconds};
    }
    return CULPRIT_OK;
}

static culprit_status shuffle_tests(struct search_state *state, culprit_error *error)
{
    const size_t count = state->search->outcomes->count;
    TRY_MEMORY(state->test_order = allocate(count, sizeof *state->test_order), error);
    struct random random = {1};
    for (uint32_t test = 0; test < count; test++) {
        const size_t other = random_below(&random, test + 1);
        if (other < test)
            state->test_order[test] = state->test_order[other];
        state->test_order[other] = test;
    }
    return CULPRIT_OK;
}

static int compare_mutants(const void *left, const void *right, void *data)
{
    const uint32_t *places = data;
    const struct mutation *a = ((const struct mutant *)left)->mutations[0];
    const struct mutation *b = ((const struct mutant *)right)->mutations[0];
    const int order = COMPARE(places[a->faulty[0]], places[b->faulty[0]]);
    return order ? order : COMPARE(a, b);
}

static culprit_status choose_mutants(struct search_state *state, const culprit_counts *counts,
                                     uint32_t *places, culprit_error *error)
{
    const struct repair_search *search = state->search;
    const unsigned all_operators = (1u << OPERATORS) - 1;
    TRY(driver_of(search->build)
            ->find_mutations(&state->mutations, search->build, search->lines, all_operators,
                             error));
    for (size_t i = 0; i < state->mutations.all.count; i++) {
        const struct mutation *mutation = &state->mutations.all.items[i];
        const struct mutant mutant = {.mutations = {mutation}, .order = 1};
        if (culprit_counts_tally(counts, mutation->faulty[0]).ef)
            TRY_MEMORY(vector_push(&state->mutants, mutant), error);
    }

    if (state->mutants.count)
        qsort_r(state->mutants.items, state->mutants.count, sizeof *state->mutants.items,
                compare_mutants, places);
    state->mutants.count = MIN(state->mutants.count, search->budget);
    TRY_MEMORY(state->trials = allocate_zeroed(state->mutants.count, sizeof *state->trials), error);
    return CULPRIT_OK;
}

/* Runs further tests that had this verdict, until the sample has `wanted` or there are no more. */
static culprit_status extend_sample(struct sample *sample, const struct search_state *state,
                                    const struct built_mutant *built, enum verdict verdict,
                                    size_t wanted, culprit_error *error)
{
    const struct outcomes *before = state->search->outcomes;
    SCOPED_FREE bool *chosen = allocate_zeroed(before->count, sizeof *chosen);
    TRY_MEMORY(chosen, error);
    sample->reaching = 0;
    for (size_t i = 0; i < before->count; i++) {
        const uint32_t test = state->test_order[i];
        if (before->items[test].verdict == verdict &&
            test_reaches(&state->baseline, test, built->mutant)) {
            chosen[test] = sample->reaching >= sample->run && sample->reaching < wanted;
            sample->reaching++;
        }
    }
    SCOPED_OUTCOMES(after);
    TRY(run_mutant(&after, built, chosen, verdict == VERDICT_FAIL, error));
    for (size_t test = 0; test < before->count; test++) {
        sample->run += chosen[test];
        sample->turned += after.items[test].ran && after.items[test].verdict != verdict;
    }
    return CULPRIT_OK;
}

/* How many would get another verdict, if all that reach the mutant were run. */
static double estimate_turned(const struct sample *sample)
{
    return (double)(sample->turned * sample->reaching) / (double)MAX(sample->run, 1);
}

static culprit_status try_mutant(void *data, const struct built_mutant *built, culprit_error *error)
{
    struct search_state *state = data;
    struct trial *trial = &state->trials[built->index];
    struct sample *failing = &trial->failing, *passing = &trial->passing;
    job_report_fraction((double)++state->tried / (double)state->mutants.count);
    if (built->build)
        TRY(extend_sample(failing, state, built, VERDICT_FAIL, FIRST_FAILING, error));
    if (!failing->turned)
        return CULPRIT_OK;

    for (size_t wanted = FIRST_PASSING;; wanted = MIN(3 * wanted, PASSING_MAX)) {
        TRY(extend_sample(passing, state, built, VERDICT_PASS, wanted, error));
        if (passing->turned >= BROKEN_ENOUGH || passing->run >= MIN(passing->reaching, PASSING_MAX))
            break;
    }
    if (passing->run > FIRST_PASSING || passing->turned < BROKEN_ENOUGH)
        TRY(extend_sample(failing, state, built, VERDICT_FAIL, FAILING_MAX, error));

    const double mended = estimate_turned(failing);
    const double broken = estimate_turned(passing);
    trial->score = mended / sqrt(state->search->spectrum->failing * (mended + broken));
    return CULPRIT_OK;
}

static culprit_status add_note(struct notes *notes, const struct mutation *mutation,
                               const struct trial *trial, culprit_error *error)
{
    SCOPED_BUFFER(before);
    SCOPED_BUFFER(after);
    put_before(&before, mutation);
    put_after(&after, mutation);
    notes->of_component[mutation->faulty[0]] = (uint32_t)names_count(&notes->texts);
    TRY_MEMORY(names_add_printf(&notes->texts, "mends %zu/%zu, breaks %zu/%zu: %s -> %s",
                                trial->failing.turned, trial->failing.run, trial->passing.turned,
                                trial->passing.run, buffer_text(&before), buffer_text(&after)),
               error);
    return CULPRIT_OK;
}

/* No mutant supplies a missing check, but the line that crashed is where it is wanted. It comes
 * after every line whose mutant mends a test. */
static culprit_status add_crashing_lines(struct repair_search *search, culprit_error *error)
{
    for (size_t test = 0; test < search->outcomes->count; test++) {
        const struct outcome *outcome = &search->outcomes->items[test];
        const char *frame = outcome->message ? strstr(outcome->message, "\n#0 ") : NULL;
        struct span rest = span_of(frame ? strstr(frame, " at ") : NULL);
        if (outcome->verdict != VERDICT_FAIL || outcome->ending != ENDING_CRASH ||
            !span_skip_prefix(&rest, " at "))
            continue;
        const uint32_t line = name_set_find(&search->lines->names, span_next_field(&rest, '\n'));
        if (line == NAME_NOT_FOUND || search->evidence.values[line] > 0)
            continue;
        search->evidence.values[line] = DBL_MIN;
        search->evidence.notes.of_component[line] =
            (uint32_t)names_count(&search->evidence.notes.texts);
        TRY_MEMORY(names_add(&search->evidence.notes.texts, span_of("a test crashed here")), error);
    }
    return CULPRIT_OK;
}

static culprit_status gather_evidence(const struct search_state *state, culprit_error *error)
{
    struct repair_search *search = state->search;
    const struct trial *best = NULL;
    for (size_t i = 0; i < state->mutants.count; i++) {
        const struct mutation *mutation = state->mutants.items[i].mutations[0];
        const struct trial *trial = &state->trials[i];
        double *of_line = &search->evidence.values[mutation->faulty[0]];
        if (trial->score <= *of_line)
            continue;
        *of_line = trial->score;
        TRY(add_note(&search->evidence.notes, mutation, trial, error));
        if (!best || trial->score > best->score)
            best = trial;
    }
    if (best && best->failing.turned == best->failing.run) {
        put_diff(&search->hint, &state->mutants.items[best - state->trials], search->lines);
        search->hint_breaks_tests = best->passing.turned > 0;
    }
    return CULPRIT_OK;
}

culprit_status search_for_repairs(struct repair_search *search, culprit_error *error)
{
    SCOPED(culprit_counts_drop) culprit_counts *counts = NULL;
    SCOPED(culprit_ranking_drop) culprit_ranking *ranking = NULL;
    TRY(culprit_count(&counts, search->spectrum, CULPRIT_DEDUP_NONE, error));
    TRY(culprit_rank(&ranking, counts, search->formula, error));
    TRY(evidence_init(&search->evidence, search->spectrum->components, error));
    search->had_failures = search->spectrum->failing;
    if (!ranking->size || !search->had_failures)
        return CULPRIT_OK;

    SCOPED(search_state_release) struct search_state state = {.search = search};
    state.baseline = (struct baseline){
        .subject = search->subject,
        .build = search->build,
        .lines = search->lines,
        .outcomes = search->outcomes,
        .typical = &state.typical,
    };
    TRY(baseline_index(&state.baseline, error));
    TRY(find_typical(&state.typical, search->outcomes, error));
    TRY(shuffle_tests(&state, error));
    SCOPED_FREE uint32_t *places = allocate(ranking->size, sizeof *places);
    TRY_MEMORY(places, error);
    ranking_find_places(places, ranking);
    TRY(choose_mutants(&state, counts, places, error));

    struct mutant_visitor visitor = {.test = try_mutant, .data = &state};
    const struct mutant_range all = {0, state.mutants.count};
    const culprit_status status =
        visit_mutants(&state.baseline, state.mutants.items, all, &visitor, error);
    if (!session_is_interrupted(session_of(search->subject)))
        TRY(status);
    search->mutants_tried = state.tried;
    TRY(gather_evidence(&state, error));
    return add_crashing_lines(search, error);
}

void repair_search_release(struct repair_search *search)
{
    evidence_release(&search->evidence);
    buffer_release(&search->hint);
}
