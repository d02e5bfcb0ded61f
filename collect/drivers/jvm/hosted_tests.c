#include "collect/drivers/jvm/hosted_tests.h"

#include "collect/drivers/agents/agents.h"
#include "collect/drivers/agents/protocol.h"
#include "collect/drivers/agents/request.h"

/* For a host to start and to load the tests. Its agent stops a test that hangs long before. */
#define SPARE_SECONDS 60.0

/* `waiting` has a flag for each test. Those that have been tried lose it. */
static culprit_status run_at_place(struct cases *cases, bool *waiting, uint32_t place,
                                   const struct agent_build *build, const struct test_batch *batch,
                                   culprit_error *error)
{
    struct agent_collector *collector = agent_collector_of(&build->base);
    const struct test *tests = batch->suite->tests.items;
    const size_t count = batch->suite->tests.count, seen = cases->all.count;
    SCOPED_BUFFER(records);
    SCOPED_HOST_TASK task = {.build = build, .place = place, .seconds = SPARE_SECONDS};
    put_record(&records, "task", "test");
    if (batch->wants_trails)
        put_record(&records, "trails", "1");
    if (cases->unfinished)
        put_record(&records, "hung", "1");
    for (size_t test = 0; test < count; test++)
        if (waiting[test] && known_case_of(collector, &tests[test])->place == place)
            task.seconds += put_wanted_test(&records, collector, batch, test);
    TRY_MEMORY(!records.failed, error);
    task.records = buffer_span(&records);
    TRY(host_run(&task, error));
    TRY(read_logs(cases, collector, task.folder, task.end, error));

    const bool is_hopeless = cases->all.count == seen || batch->expects_no_hang;
    for (size_t test = 0; test < count; test++)
        if (waiting[test] && known_case_of(collector, &tests[test])->place == place)
            waiting[test] = !task.is_done && !is_hopeless && !cases_find(cases, tests[test].name);
    return CULPRIT_OK;
}

static bool is_unhostable(const struct jvm_collector *collector, const struct known_case *known)
{
    return known->place == NO_INDEX ||
           (collector->is_unhostable &&
            collector->is_unhostable[known - collector->agents.cases.items]);
}

static culprit_status run_in_hosts(struct outcomes *outcomes, const struct agent_build *build,
                                   const struct test_batch *batch, culprit_error *error)
{
    const struct jvm_collector *collector = jvm_collector_of(&build->base);
    const struct test *tests = batch->suite->tests.items;
    SCOPED_CASES(cases);
    SCOPED_FREE bool *waiting = allocate(outcomes->count, sizeof *waiting);
    TRY_MEMORY(waiting, error);
    for (size_t test = 0; test < outcomes->count; test++)
        waiting[test] = batch_has(batch, test) &&
                        !is_unhostable(collector, known_case_of(&collector->agents, &tests[test]));
    for (size_t test = 0; test < outcomes->count; test++) {
        const uint32_t place = known_case_of(&collector->agents, &tests[test])->place;
        while (waiting[test])
            TRY(run_at_place(&cases, waiting, place, build, batch, error));
    }
    TRY(cases_share_setup(&cases, &collector->agents, error));
    cases_deliver(outcomes, &cases, batch);
    return CULPRIT_OK;
}

/* A failing test that now passes may be flaky, which is for the caller to find out. */
static bool is_faithful(const struct outcome *outcome, const struct known_case *known)
{
    return known->verdict == VERDICT_PASS ? outcome->verdict == VERDICT_PASS
                                          : outcome->ran || known->verdict == VERDICT_SKIP;
}

/* A test that does not pass in a host with no mutant could only give false kills. */
static culprit_status find_unhostable(const struct agent_build *mutant, const struct suite *suite,
                                      culprit_error *error)
{
    struct jvm_collector *collector = jvm_collector_of(&mutant->base);
    const struct agent_build original = {.base = mutant->base, .plan = mutant->plan};
    const struct known_case *cases = collector->agents.cases.items;
    SCOPED_FREE bool *passed = allocate(suite->tests.count, sizeof *passed);
    SCOPED_OUTCOMES(outcomes);
    TRY_MEMORY(passed, error);
    for (size_t test = 0; test < suite->tests.count; test++)
        passed[test] =
            known_case_of(&collector->agents, &suite->tests.items[test])->verdict == VERDICT_PASS;
    TRY(outcomes_init(&outcomes, suite->tests.count, error));
    TRY(run_in_hosts(&outcomes, &original, &(struct test_batch){.suite = suite, .chosen = passed},
                     error));

    collector->is_unhostable = allocate_zeroed(collector->agents.cases.count, sizeof(bool));
    TRY_MEMORY(collector->is_unhostable, error);
    size_t tried = 0, count = 0, example = 0;
    for (size_t test = 0; test < suite->tests.count; test++) {
        tried += passed[test];
        if (!passed[test] || outcomes.items[test].verdict == VERDICT_PASS)
            continue;
        collector
            ->is_unhostable[known_case_of(&collector->agents, &suite->tests.items[test]) - cases] =
            true;
        if (!count++)
            example = test;
    }
    struct span reason = span_of(count ? outcomes.items[example].message : NULL);
    reason = reason.size ? span_next_field(&reason, '\n') : span_of("it was not found");
    if (count && count == tried)
        return fail_input(error,
                          "no test passes outside the project's own command, so none can judge a "
                          "mutant; of '%.200s': %.*s",
                          suite->tests.items[example].name, SPAN_ARGS(reason));
    if (count)
        session_warn(collector->agents.base.session,
                     "%zu of %zu tests are not run on mutants, since they pass only under the "
                     "project's own command; of '%.200s': %.*s",
                     count, tried, suite->tests.items[example].name, SPAN_ARGS(reason));
    return CULPRIT_OK;
}

culprit_status jvm_run(struct outcomes *outcomes, const struct build *base,
                       const struct test_batch *batch, culprit_error *error)
{
    const struct agent_build *build = (const struct agent_build *)base;
    struct jvm_collector *collector = jvm_collector_of(base);
    if (build->mutant_folder) {
        if (!collector->is_unhostable)
            TRY(find_unhostable(build, batch->suite, error));
        return run_in_hosts(outcomes, build, batch, error);
    }
    if (batch->runs_whole_commands || collector->hosts_mislead)
        return agents_run(outcomes, base, batch, error);
    TRY(run_in_hosts(outcomes, build, batch, error));
    bool are_faithful = true;
    for (size_t test = 0; test < outcomes->count; test++)
        are_faithful &=
            !batch_has(batch, test) ||
            is_faithful(&outcomes->items[test],
                        known_case_of(&collector->agents, &batch->suite->tests.items[test]));
    if (are_faithful)
        return CULPRIT_OK;
    collector->hosts_mislead = true;
    for (size_t test = 0; test < outcomes->count; test++)
        outcome_release(&outcomes->items[test]);
    return agents_run(outcomes, base, batch, error);
}
