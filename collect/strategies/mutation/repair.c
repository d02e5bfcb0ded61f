#include "collect/strategies/mutation/repair.h"

#include "base/random.h"
#include "collect/strategies/mutation/diff.h"
#include "collect/strategies/mutation/visit.h"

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

/* Under a limit on time, lines further down would hardly be reached, and finding their mutants may
 * take longer than trying the others. */
enum { TIMED_LINES_MAX = 400 };

/* Of the tests that had one verdict, and reach a mutant. */
struct sample {
    size_t reaching, run;
    size_t turned;     /* those that were run and got another verdict */
    bool is_cut_short; /* by the budget, so its last tests do not count */
};

struct trial {
    struct sample failing, passing;
    bool is_tried;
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
    struct mutant_visitor visitor;
    atomic_size_t tried;
    atomic_bool has_patch;
};

culprit_status parse_budget(struct budget *out, const char *text, culprit_error *error)
{
    static const struct {
        const char *unit;
        double seconds;
    } units[] = {{"s", 1}, {"min", 60}, {"m", 60}, {"h", 3600}};
    *out = (struct budget){0};
    if (span_to_number(span_of(text), &out->mutants) && out->mutants)
        return CULPRIT_OK;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        struct span number = span_of(text);
        double count;
        if (span_skip_suffix(&number, units[i].unit) && span_to_real(span_trim(number), &count) &&
            count > 0 && isfinite(count)) {
            out->seconds = count * units[i].seconds;
            return CULPRIT_OK;
        }
    }
    return fail_argument(
        error, "--budget takes a whole number above 0, or a time such as 30s or 5m, not '%s'",
        text);
}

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

/* Sets each line's place in the ranking so far, and whether it is to be mutated. */
static culprit_status choose_lines(uint32_t *places, bool *is_wanted,
                                   const struct repair_search *search, culprit_error *error)
{
    SCOPED(culprit_counts_drop) culprit_counts *counts = NULL;
    SCOPED(culprit_ranking_drop) culprit_ranking *ranking = NULL;
    SCOPED_SCORING(scoring);
    TRY(culprit_count(&counts, search->spectrum, CULPRIT_DEDUP_NONE, error));
    TRY(technique_score(&scoring, search->technique, (struct view){.counts = counts}, error));
    TRY(ranking_from_scores(&ranking, scoring.order, error));
    ranking_find_places(places, ranking);
    size_t room = search->budget.seconds > 0 ? TIMED_LINES_MAX : SIZE_MAX;
    for (size_t i = 0; i < ranking->size && room; i++) {
        const uint32_t line = ranking->order[i].component;
        is_wanted[line] = culprit_counts_tally(counts, line).ef > 0;
        room -= is_wanted[line];
    }
    return CULPRIT_OK;
}

static culprit_status choose_mutants(struct search_state *state, culprit_error *error)
{
    const struct repair_search *search = state->search;
    SCOPED_FREE uint32_t *places = allocate(search->spectrum->components, sizeof *places);
    SCOPED_FREE bool *is_wanted = allocate_zeroed(search->spectrum->components, sizeof *is_wanted);
    TRY_MEMORY(places && is_wanted, error);
    TRY(choose_lines(places, is_wanted, search, error));
    const struct wanted_mutations wanted = {
        .lines = search->lines, .is_line_wanted = is_wanted, .operators = (1u << OPERATORS) - 1};
    TRY(driver_of(search->build)->find_mutations(&state->mutations, search->build, &wanted, error));
    for (size_t i = 0; i < state->mutations.all.count; i++) {
        const struct mutation *mutation = &state->mutations.all.items[i];
        const struct mutant mutant = {.mutations = {mutation}, .order = 1};
        if (is_wanted[mutation->faulty[0]])
            TRY_MEMORY(vector_push(&state->mutants, mutant), error);
    }

    if (state->mutants.count)
        qsort_r(state->mutants.items, state->mutants.count, sizeof *state->mutants.items,
                compare_mutants, places);
    if (search->budget.mutants)
        state->mutants.count = MIN(state->mutants.count, search->budget.mutants);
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
    sample->is_cut_short = visitor_share_of_time(&state->visitor) >= OVERTIME_SHARE;
    for (size_t test = 0; !sample->is_cut_short && test < before->count; test++) {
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

static bool looks_like_repair(const struct trial *trial, const struct repair_search *search)
{
    return !trial->failing.is_cut_short && !trial->passing.is_cut_short &&
           trial->failing.reaching == search->spectrum->failing &&
           trial->failing.turned == trial->failing.run && !trial->passing.turned;
}

/* A patch is shown only if all the tests pass with it. One is enough. */
static culprit_status try_as_patch(struct search_state *state, const struct built_mutant *built,
                                   culprit_error *error)
{
    struct trial *trial = &state->trials[built->index];
    if (!state->search->wants_patch || state->has_patch || !looks_like_repair(trial, state->search))
        return CULPRIT_OK;
    TRY(extend_sample(&trial->failing, state, built, VERDICT_FAIL, SIZE_MAX, error));
    TRY(extend_sample(&trial->passing, state, built, VERDICT_PASS, SIZE_MAX, error));
    if (looks_like_repair(trial, state->search) && !atomic_exchange(&state->has_patch, true))
        put_diff(&state->search->patch, built->mutant, state->search->lines);
    return CULPRIT_OK;
}

static culprit_status try_mutant(void *data, const struct built_mutant *built, culprit_error *error)
{
    struct search_state *state = data;
    struct trial *trial = &state->trials[built->index];
    struct sample *failing = &trial->failing, *passing = &trial->passing;
    const double share_tried = (double)++state->tried / (double)state->mutants.count;
    job_report_fraction(fmax(share_tried, visitor_share_of_time(&state->visitor)));
    trial->is_tried = built->build;
    if (built->build)
        TRY(extend_sample(failing, state, built, VERDICT_FAIL, FIRST_FAILING, error));
    if (!failing->turned)
        return CULPRIT_OK;

    for (size_t wanted = FIRST_PASSING;; wanted = MIN(3 * wanted, PASSING_MAX)) {
        TRY(extend_sample(passing, state, built, VERDICT_PASS, wanted, error));
        if (passing->is_cut_short || passing->turned >= BROKEN_ENOUGH ||
            passing->run >= MIN(passing->reaching, PASSING_MAX))
            break;
    }
    if (!passing->is_cut_short && (passing->run > FIRST_PASSING || passing->turned < BROKEN_ENOUGH))
        TRY(extend_sample(failing, state, built, VERDICT_FAIL, FAILING_MAX, error));
    TRY(try_as_patch(state, built, error));

    const double mended = estimate_turned(failing);
    const double broken = estimate_turned(passing);
    trial->score = mended / sqrt(state->search->spectrum->failing * (mended + broken));
    return CULPRIT_OK;
}

static void put_trial(struct buffer *out, const struct mutation *mutation,
                      const struct trial *trial)
{
    SCOPED_BUFFER(before);
    SCOPED_BUFFER(after);
    put_before(&before, mutation);
    put_after(&after, mutation);
    buffer_printf(out, "mends %zu/%zu, breaks %zu/%zu: %s -> %s", trial->failing.turned,
                  trial->failing.run, trial->passing.turned, trial->passing.run,
                  buffer_text(&before), buffer_text(&after));
}

/* What the mutants of one line have shown. */
struct line_result {
    uint32_t tried;
    double mended;
    const struct trial *best;
};

static culprit_status measure_line(const struct search_state *state, uint32_t line,
                                   const struct line_result *result, culprit_error *error)
{
    struct measurements *all = &state->search->spectrum->measurements;
    struct measurement one = {
        .measure = MEASURE_MUTANTS, .component = line, .value = result->tried};
    if (result->tried)
        TRY_MEMORY(measurements_add(all, one, span_of("")), error);
    if (!result->best)
        return CULPRIT_OK;
    one.measure = MEASURE_MENDED;
    one.value = (uint32_t)lround(MILLIONTHS * result->mended);
    TRY_MEMORY(measurements_add(all, one, span_of("")), error);
    SCOPED_BUFFER(note);
    put_trial(&note, state->mutants.items[result->best - state->trials].mutations[0], result->best);
    one.measure = MEASURE_REPAIR;
    one.value = (uint32_t)lround(MILLIONTHS * result->best->score);
    TRY_MEMORY(!note.failed && measurements_add(all, one, buffer_span(&note)), error);
    return CULPRIT_OK;
}

static culprit_status measure_lines(const struct search_state *state, culprit_error *error)
{
    const culprit_spectrum *spectrum = state->search->spectrum;
    SCOPED_FREE struct line_result *results =
        allocate_zeroed(spectrum->components, sizeof *results);
    TRY_MEMORY(results, error);
    for (size_t i = 0; i < state->mutants.count; i++) {
        const struct trial *trial = &state->trials[i];
        struct line_result *result = &results[state->mutants.items[i].mutations[0]->faulty[0]];
        result->tried += trial->is_tried;
        result->mended = MAX(result->mended, estimate_turned(&trial->failing) / spectrum->failing);
        if (trial->score > (result->best ? result->best->score : 0))
            result->best = trial;
    }
    for (uint32_t line = 0; line < spectrum->components; line++)
        TRY(measure_line(state, line, &results[line], error));
    return CULPRIT_OK;
}

culprit_status search_for_repairs(struct repair_search *search, culprit_error *error)
{
    search->had_failures = search->spectrum->failing;
    if (!search->spectrum->components || !search->had_failures)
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
    TRY(choose_mutants(&state, error));

    /* A project's whole suite may take longer than the budget, and few mutants get any of it. */
    state.visitor =
        (struct mutant_visitor){.test = try_mutant,
                                .data = &state,
                                .seconds = search->budget.seconds,
                                .scouts_only_failures = search->subject->recipe.project};
    const struct mutant_range all = {0, state.mutants.count};
    const culprit_status status =
        visit_mutants(&state.baseline, state.mutants.items, all, &state.visitor, error);
    if (!session_is_interrupted(session_of(search->subject)))
        TRY(status);
    search->mutants_tried = state.tried;
    return measure_lines(&state, error);
}

void repair_search_release(struct repair_search *search)
{
    buffer_release(&search->patch);
}
