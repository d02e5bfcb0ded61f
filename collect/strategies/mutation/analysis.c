#include "collect/strategies/mutation/analysis.h"

#include "base/random.h"
#include "collect/strategies/spectra.h"

#include <stdio.h>

const char *const mutant_status_names[MUTANT_STATUSES] = {"killed", "crashed", "looped", "survived",
                                                          "not-compiled"};

culprit_status choose_single_mutants(struct analysis *analysis, const struct mutations *mutations,
                                     uint64_t most, uint64_t seed, culprit_error *error)
{
    struct random random = {seed};
    for (size_t i = 0; i < mutations->all.count; i++) {
        const struct mutant mutant = {.mutations = {&mutations->all.items[i]}, .order = 1};
        if (random_below(&random, mutations->all.count - i) < most - analysis->mutants.count)
            TRY_MEMORY(vector_push(&analysis->mutants, mutant), error);
    }
    return CULPRIT_OK;
}

static bool clashes(const struct mutant *mutant, const struct mutation *next)
{
    for (size_t i = 0; i < mutant->order; i++) {
        const struct mutation *held = mutant->mutations[i];
        if ((held->first_reaching <= next->last_reaching &&
             next->first_reaching <= held->last_reaching) ||
            (held->file == next->file && held->start < next->end && next->start < held->end))
            return true;
    }
    return false;
}

static int compare_mutations(const void *left, const void *right)
{
    const struct mutation *a = *(const struct mutation *const *)left;
    const struct mutation *b = *(const struct mutation *const *)right;
    return a->file == b->file ? COMPARE(a->start, b->start) : COMPARE(a, b);
}

culprit_status choose_combined_mutants(struct analysis *analysis, const struct analysis *singles,
                                       size_t order, uint64_t count, uint64_t seed,
                                       culprit_error *error)
{
    enum { TRIES = 1000 };
    const size_t tests = singles->baseline->outcomes->count;
    SCOPED_FREE VECTOR(const struct mutation *) usable = {0};
    for (size_t i = 0; i < singles->mutants.count; i++) {
        size_t killers = 0;
        for (size_t test = 0; test < tests; test++)
            killers += bit_at(killers_of(singles, i), test);
        if (singles->statuses[i] <= MUTANT_CRASHED && 2 * killers <= tests)
            TRY_MEMORY(vector_push(&usable, singles->mutants.items[i].mutations[0]), error);
    }
    struct random random = random_branch(seed, order);
    SCOPED_NAME_SET(seen);
    for (size_t failures = 0;
         usable.count && analysis->mutants.count < count && failures < TRIES;) {
        struct mutant mutant = {0};
        for (size_t try = 0; try < TRIES && mutant.order < order; try++) {
            const struct mutation *next = usable.items[random_below(&random, usable.count)];
            if (!clashes(&mutant, next))
                mutant.mutations[mutant.order++] = next;
        }
        sort_array(mutant.mutations, mutant.order, sizeof(struct mutation *), compare_mutations);
        const bool is_new =
            mutant.order == order &&
            name_set_add(&seen, (struct span){(const char *)&mutant, sizeof mutant}) ==
                analysis->mutants.count;
        if (is_new)
            TRY_MEMORY(vector_push(&analysis->mutants, mutant), error);
        else
            failures++;
    }
    if (!analysis->mutants.count)
        return fail_input(error,
                          "fewer than %zu lines have a mutant that some tests kill and most do "
                          "not; lower --order, or add tests",
                          order);
    return CULPRIT_OK;
}

static bool had_failed(const struct baseline *baseline, size_t test)
{
    return baseline->outcomes->items[test].verdict == VERDICT_FAIL;
}

/* A test that was not run again has the coverage that it had. */
static culprit_status make_spectrum(struct analysis *analysis, const struct built_mutant *built,
                                    const struct outcomes *outcomes, culprit_error *error)
{
    const struct baseline *baseline = analysis->baseline;
    SCOPED(projection_release) struct projection projection = {0};
    SCOPED(culprit_builder_drop) culprit_builder *builder = NULL;
    SCOPED_FREE char *name = text_printf("%s/m%zu", analysis->name, built->index + 1);
    TRY_MEMORY(name, error);
    TRY(build_projection(&projection, built->build, baseline->lines, error));
    TRY(begin_spectrum(&builder, baseline->lines, session_of(baseline->subject)->context, name,
                       analysis->program, error));
    for (size_t test = 0; test < outcomes->count; test++) {
        const struct outcome *outcome = &outcomes->items[test];
        const struct projection *probes = &projection;
        if (!outcome->ran) {
            outcome = &baseline->outcomes->items[test];
            probes = &baseline->lines->projection;
        }
        const bool fails =
            bit_at(killers_of(analysis, built->index), test) != had_failed(baseline, test);
        TRY(add_outcome(builder, baseline->subject->suite.tests.items[test].name, probes, outcome,
                        fails, error));
    }
    for (size_t i = 0; i < built->mutant->order; i++) {
        const uint32_t *faulty = built->mutant->mutations[i]->faulty;
        char id[SPARE_NAME_BYTES];
        snprintf(id, sizeof id, "%u", (unsigned)i + 1);
        for (size_t part = 0; part < 2 && faulty[part] != NO_INDEX; part++)
            TRY(culprit_builder_add_fault(builder, faulty[part], NULL, id, error));
    }
    return culprit_builder_finish(&analysis->spectra[built->index], builder, error);
}

static enum mutant_status way_of_killing(const struct outcome *outcome)
{
    if (!outcome_is_finished(outcome))
        return MUTANT_LOOPED;
    return outcome->ending == ENDING_CRASH ? MUTANT_CRASHED : MUTANT_KILLED;
}

static culprit_status judge_mutant(void *data, const struct built_mutant *built,
                                   culprit_error *error)
{
    struct analysis *analysis = data;
    const size_t tests = analysis->baseline->outcomes->count;
    enum mutant_status *status = &analysis->statuses[built->index];
    *status = built->build ? MUTANT_SURVIVED : MUTANT_NOT_COMPILED;
    job_report_fraction((double)++analysis->finished / (double)analysis->planned);
    if (!built->build)
        return CULPRIT_OK;
    SCOPED_FREE bool *chosen = allocate(tests, sizeof *chosen);
    SCOPED_OUTCOMES(outcomes);
    TRY_MEMORY(chosen, error);
    for (size_t test = 0; test < tests; test++)
        chosen[test] = test_reaches(analysis->baseline, test, built->mutant);
    TRY(run_mutant(&outcomes, built, chosen, false, error));
    for (size_t test = 0; test < tests; test++) {
        const struct outcome *outcome = &outcomes.items[test];
        analysis->tests_run += outcome->ran;
        const bool is_reversed =
            outcome->verdict ==
            (had_failed(analysis->baseline, test) ? VERDICT_PASS : VERDICT_FAIL);
        if (!outcome->ran || !is_reversed)
            continue;
        const enum mutant_status own = way_of_killing(outcome);
        *status = *status == MUTANT_SURVIVED ? own : MAX(*status, own);
        bit_set(killers_of(analysis, built->index), test);
    }
    if (analysis->makes_spectra && is_killed(*status))
        TRY(make_spectrum(analysis, built, &outcomes, error));
    return CULPRIT_OK;
}

culprit_status analysis_begin(struct analysis *analysis, size_t planned, culprit_error *error)
{
    const size_t count = analysis->mutants.count;
    const size_t words = words_for(analysis->baseline->outcomes->count);
    analysis->planned = planned;
    analysis->statuses = allocate(count, sizeof *analysis->statuses);
    analysis->spectra = allocate_zeroed(count, sizeof(culprit_spectrum *));
    analysis->killers = allocate_zeroed(count, words * sizeof *analysis->killers);
    TRY_MEMORY(analysis->statuses && analysis->spectra && analysis->killers, error);
    return CULPRIT_OK;
}

culprit_status analysis_run(struct analysis *analysis, struct mutant_range range,
                            const struct saver *saver, culprit_error *error)
{
    analysis->makes_spectra = saver != NULL;
    struct mutant_visitor visitor = {
        .test = judge_mutant,
        .data = analysis,
        .saver = saver,
        .wants_lines = analysis->makes_spectra,
    };
    TRY(visit_mutants(analysis->baseline, analysis->mutants.items, range, &visitor, error));
    analysis->build_seconds += visitor.build_seconds;
    return CULPRIT_OK;
}

void analysis_release(struct analysis *analysis)
{
    for (size_t i = 0; analysis->spectra && i < analysis->mutants.count; i++)
        culprit_spectrum_free(analysis->spectra[i]);
    free(analysis->spectra);
    free(analysis->mutants.items);
    free(analysis->statuses);
    free(analysis->killers);
}
