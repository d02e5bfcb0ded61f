#include "collect/strategies/mutation/visit.h"

#include "engine/runtime/parallel.h"

#include <omp.h>

struct visit {
    const struct baseline *baseline;
    const struct mutant *mutants;
    struct mutant_range range;
    struct mutant_visitor *visitor;
    size_t saved; /* the end of the mutants that have been */
};

struct built_group {
    struct visit *visit;
    size_t first;
    struct mutant_group group;
    struct build *build;
    struct outcomes scouting; /* a test has `infected` only if the scout did as the baseline */
    bool *is_disturbed;       /* for each test: it differs from the baseline with no mutant on */
    size_t next;              /* the member that the present run of tasks starts from */
};

static void built_group_release(struct built_group *built)
{
    free(built->group.members);
    build_free(built->build);
    outcomes_release(&built->scouting);
    free(built->is_disturbed);
}

double visitor_share_of_time(const struct mutant_visitor *visitor)
{
    const bool is_timed = visitor->seconds > 0 && visitor->started > 0;
    return is_timed ? (omp_get_wtime() - visitor->started) / visitor->seconds : 0;
}

static bool is_out_of_time(const struct visit *visit)
{
    return visitor_share_of_time(visit->visitor) >= 1;
}

static struct test_batch batch_for(const struct built_group *built, size_t variant,
                                   const bool *chosen)
{
    const struct baseline *baseline = built->visit->baseline;
    struct test_batch batch = subject_batch(baseline->subject);
    batch.chosen = chosen;
    batch.typical = baseline->typical;
    batch.variant = (long)variant;
    return batch;
}

static bool may_differ(const struct built_group *built, size_t member, size_t test)
{
    if (built->is_disturbed[test])
        return false;
    const uint64_t *infected = built->scouting.count ? built->scouting.items[test].infected : NULL;
    /* A test that runs alone may set things up for a later one. */
    return !infected || !built->group.members[member].is_scouted || bit_at(infected, member) ||
           built->visit->baseline->subject->suite.tests.items[test].runs_alone;
}

/* A project's case has the figures of its whole command, which may have run for minutes. The scout
 * ran only the failing cases, so its figures show far sooner that one of those hangs. */
static bool were_all_scouted(const struct built_group *built, const bool *tests)
{
    for (size_t test = 0; test < built->scouting.count; test++) {
        const struct outcome *outcome = &built->scouting.items[test];
        if (tests[test] && !(outcome->ran && outcome_is_finished(outcome) && outcome->loops))
            return false;
    }
    return built->scouting.count;
}

culprit_status run_mutant(struct outcomes *outcomes, const struct built_mutant *built,
                          const bool *chosen, bool expects_no_hang, culprit_error *error)
{
    const size_t member = built->index - built->group->first;
    const size_t tests = built->group->visit->baseline->outcomes->count;
    SCOPED_FREE bool *needed = allocate(tests, sizeof *needed);
    TRY_MEMORY(needed, error);
    for (size_t test = 0; test < tests; test++)
        needed[test] = chosen[test] && may_differ(built->group, member, test);
    struct test_batch batch = batch_for(built->group, member + 1, needed);
    batch.expects_no_hang = expects_no_hang;
    const struct mutant_visitor *visitor = built->group->visit->visitor;
    if (visitor->seconds > 0)
        batch.deadline = visitor->started + OVERTIME_SHARE * visitor->seconds;
    if (visitor->scouts_only_failures && were_all_scouted(built->group, needed))
        batch.typical = &built->group->scouting;
    return build_run(outcomes, built->build, &batch, error);
}

/* A test that judges itself may print its own timing, so only its verdict must be the same. */
static bool is_as_before(const struct built_group *built, const struct outcome *outcome,
                         size_t test)
{
    const struct baseline *baseline = built->visit->baseline;
    const struct outcome *before = &baseline->outcomes->items[test];
    return outcome->verdict == before->verdict && outcome->ending == before->ending &&
           (!baseline->subject->reference.count || outcome->digest == before->digest);
}

static bool reaches_any(const struct built_group *built, size_t test)
{
    for (size_t i = 0; i < built->group.count; i++)
        if (test_reaches(built->visit->baseline, test, &built->group.mutants[i]))
            return true;
    return false;
}

/* The scout evaluates more than the original does, and may itself be why a test differs. */
static culprit_status find_disturbed(struct built_group *built, const bool *suspects,
                                     culprit_error *error)
{
    const struct baseline *baseline = built->visit->baseline;
    const struct test_batch batch = batch_for(built, 0, suspects);
    SCOPED_OUTCOMES(plain);
    TRY(build_run(&plain, built->build, &batch, error));
    for (size_t test = 0; test < plain.count; test++) {
        const struct outcome *outcome = &plain.items[test];
        built->is_disturbed[test] = outcome->ran && outcome->verdict == VERDICT_FAIL &&
                                    baseline->outcomes->items[test].verdict == VERDICT_PASS;
        if (built->is_disturbed[test])
            session_warn(session_of(baseline->subject),
                         "test '%.200s' is not run on some mutants, since it fails in their build "
                         "with none switched on; it may depend on an address or on undefined "
                         "behaviour",
                         baseline->subject->suite.tests.items[test].name);
    }
    return CULPRIT_OK;
}

static culprit_status scout(struct built_group *built, culprit_error *error)
{
    const struct baseline *baseline = built->visit->baseline;
    const size_t tests = baseline->outcomes->count;
    SCOPED_FREE bool *chosen = allocate(tests, sizeof *chosen);
    TRY_MEMORY(chosen, error);
    for (size_t test = 0; test < tests; test++) {
        const struct outcome *before = &baseline->outcomes->items[test];
        chosen[test] =
            reaches_any(built, test) && outcome_is_finished(before) &&
            (before->verdict == VERDICT_FAIL || !built->visit->visitor->scouts_only_failures);
    }
    struct test_batch batch = batch_for(built, built->group.count + 1, chosen);
    batch.scouted = built->group.count;
    TRY(build_run(&built->scouting, built->build, &batch, error));

    for (size_t test = 0; test < tests; test++) {
        struct outcome *outcome = &built->scouting.items[test];
        chosen[test] = outcome->ran && !is_as_before(built, outcome, test);
        if (chosen[test] || outcome->ending != ENDING_EXIT)
            free(TAKE(outcome->infected));
        free(TAKE(outcome->probes));
    }
    return find_disturbed(built, chosen, error);
}

static culprit_status test_member(void *data, size_t task, unsigned thread, culprit_error *error)
{
    (void)thread;
    const struct built_group *built = data;
    const struct mutant_visitor *visitor = built->visit->visitor;
    const size_t member = built->next + task;
    if (built->group.members[member].needs_own_build || is_out_of_time(built->visit))
        return CULPRIT_OK;
    const struct built_mutant mutant = {
        .mutant = &built->group.mutants[member],
        .index = built->first + member,
        .build = built->group.members[member].is_invalid ? NULL : built->build,
        .group = built,
    };
    return visitor->test(visitor->data, &mutant, error);
}

/* A program that does not compile is CULPRIT_BAD_INPUT, unless it has just one mutant. */
static culprit_status build_group(struct built_group *built, struct visit *visit, size_t first,
                                  size_t count, culprit_error *error)
{
    const struct build *original = visit->baseline->build;
    *built = (struct built_group){
        .visit = visit,
        .first = first,
        .group = {.mutants = visit->mutants + first,
                  .count = count,
                  .probes_lines = visit->visitor->wants_lines,
                  .members = allocate_zeroed(count, sizeof(struct group_member))},
        .is_disturbed = allocate_zeroed(visit->baseline->outcomes->count, sizeof(bool)),
    };
    TRY_MEMORY(built->group.members && built->is_disturbed, error);
    const double started = omp_get_wtime();
    const culprit_status status =
        driver_of(original)->build_mutants(&built->build, original, &built->group, error);
    visit->visitor->build_seconds += omp_get_wtime() - started;
    if (status == CULPRIT_OK && !(visit->visitor->started > 0))
        visit->visitor->started = omp_get_wtime();
    if (status == CULPRIT_BAD_INPUT && count == 1) {
        built->group.members[0].is_invalid = true;
        return CULPRIT_OK;
    }
    TRY(status);
    return build_rename(built->build, original->name, error);
}

static culprit_status visit_alone(struct visit *visit, size_t index, culprit_error *error)
{
    SCOPED(built_group_release) struct built_group built = {0};
    TRY(build_group(&built, visit, index, 1, error));
    return test_member(&built, 0, 0, error);
}

/* The end of the mutants that are to be saved next. */
static size_t next_save(const struct visit *visit)
{
    const struct saver *saver = visit->visitor->saver;
    return saver ? MIN(visit->saved + saver->step, visit->range.end) : visit->range.end;
}

static culprit_status save_if_due(struct visit *visit, size_t tested, culprit_error *error)
{
    const struct saver *saver = visit->visitor->saver;
    while (saver && visit->saved < tested && next_save(visit) <= tested) {
        const struct mutant_range range = {visit->saved, next_save(visit)};
        TRY(saver->save(saver->data, range, error));
        visit->saved = range.end;
    }
    return CULPRIT_OK;
}

/* Those with builds of their own come last, since a build may replace the group's program. */
static culprit_status test_group(struct built_group *built, culprit_error *error)
{
    struct visit *visit = built->visit;
    culprit_context *context = session_of(visit->baseline->subject)->context;
    const size_t first = built->first, end = first + built->group.count;
    size_t first_alone = first;
    while (first_alone < end && !built->group.members[first_alone - first].needs_own_build)
        first_alone++;
    for (size_t from = first; from < end;) {
        const size_t until = first_alone < from ? end : MIN(next_save(visit), end);
        built->next = from - first;
        TRY(parallel_run(context, until - from, test_member, built, error));
        TRY(save_if_due(visit, MIN(until, first_alone), error));
        from = until;
    }
    for (size_t index = first_alone; index < end; index++) {
        if (built->group.members[index - first].needs_own_build && !is_out_of_time(visit))
            TRY(visit_alone(visit, index, error));
        TRY(save_if_due(visit, index + 1, error));
    }
    return CULPRIT_OK;
}

/* A group may fail to build although the driver saw nothing wrong with any of its mutants. Halving
 * it again and again finds those that are to blame. */
static culprit_status visit_group(struct visit *visit, size_t first, size_t count,
                                  culprit_error *error)
{
    if (is_out_of_time(visit))
        return CULPRIT_OK;
    SCOPED(built_group_release) struct built_group built = {0};
    const culprit_status status = build_group(&built, visit, first, count, error);
    if (status == CULPRIT_BAD_INPUT && count > 1) {
        TRY(visit_group(visit, first, count / 2, error));
        return visit_group(visit, first + count / 2, count - count / 2, error);
    }
    TRY(status);
    if (count > 1)
        TRY(scout(&built, error));
    return test_group(&built, error);
}

culprit_status visit_mutants(const struct baseline *baseline, const struct mutant *mutants,
                             struct mutant_range range, struct mutant_visitor *visitor,
                             culprit_error *error)
{
    const struct driver *driver = driver_of(baseline->build);
    struct visit visit = {
        .baseline = baseline,
        .mutants = mutants,
        .range = range,
        .visitor = visitor,
        .saved = range.first,
    };
    for (size_t first = range.first; first < range.end;) {
        const size_t size =
            driver->group_size(mutants + first, range.end - first, visitor->wants_lines);
        TRY(visit_group(&visit, first, size, error));
        first += size;
    }
    return CULPRIT_OK;
}
