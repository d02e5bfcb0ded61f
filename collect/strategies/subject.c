#include "collect/strategies/subject.h"

#include "base/paths.h"
#include "collect/process/subject_copy.h"
#include "collect/strategies/reruns.h"
#include "collect/suite/encoding.h"
#include "collect/suite/read.h"

static culprit_status drop_unreadable_tests(struct subject *subject, culprit_error *error)
{
    struct suite *suite = &subject->suite;
    SCOPED_FREE bool *kept = allocate(suite->tests.count, sizeof *kept);
    TRY_MEMORY(kept, error);
    bool any_is_kept = false;
    for (size_t i = 0; i < suite->tests.count; i++) {
        kept[i] = !suite->tests.items[i].problem;
        any_is_kept |= kept[i];
    }
    for (size_t i = 0; i < suite->tests.count; i++) {
        const struct test *test = &suite->tests.items[i];
        if (kept[i])
            continue;
        if (!subject->skips_unreadable_tests || !any_is_kept)
            return fail_input(error, "%s", test->problem);
        session_warn(session_of(subject), "left out test %s: %s", test->name, test->problem);
    }
    suite_keep(suite, kept);
    return CULPRIT_OK;
}

static culprit_status finish_suite(struct subject *subject, culprit_error *error)
{
    for (size_t i = 0; i < names_count(&subject->suite.warnings); i++)
        session_warn(session_of(subject), "%s", names_at(&subject->suite.warnings, i));
    TRY(suite_select(&subject->suite, subject->only, subject->only_count, error));
    TRY(drop_unreadable_tests(subject, error));
    return move_suite_to_copy(&subject->suite, session_of(subject), error);
}

culprit_status subject_begin(struct subject *subject, culprit_error *error)
{
    const struct project *project = subject->recipe.project;
    TRY_MEMORY(subject->folder = absolute_path(project ? project->copy : "."), error);
    if (!subject->tests_path)
        return CULPRIT_OK;
    TRY(suite_read(&subject->suite, session_of(subject)->context, subject->tests_path,
                   subject->inputs_folder, error));
    return finish_suite(subject, error);
}

void subject_release(struct subject *subject)
{
    recipe_release(&subject->recipe);
    recipe_release(&subject->reference_recipe);
    free(subject->folder);
    suite_release(&subject->suite);
    outcomes_release(&subject->reference);
}

char *subject_name(const struct subject *subject)
{
    const struct recipe *recipe = &subject->recipe;
    struct span name;
    if (names_count(&recipe->sources)) {
        const char *source = base_name(names_at(&recipe->sources, 0));
        name = span_before(span_of(source), (size_t)(path_ending(source) - source));
    } else if (recipe->project) {
        name = span_of(base_name(recipe->project->root));
    } else {
        name = span_of(base_name(recipe->program ? recipe->program : subject->folder));
    }
    return span_copy(name.size ? name : span_of("program"));
}

culprit_status subject_run_reference(struct subject *subject, const struct build *build,
                                     culprit_error *error)
{
    const struct test_batch batch = {.suite = &subject->suite};
    TRY(build_run(&subject->reference, build, &batch, error));
    for (size_t i = 0; i < subject->reference.count; i++) {
        struct outcome *outcome = &subject->reference.items[i];
        free(TAKE(outcome->probes));
        outcome->probe_words = 0;
        if (!outcome_is_finished(outcome))
            session_warn(session_of(subject),
                         "the reference itself does not finish some tests, which must "
                         "then fail; raise --timeout or --max-output");
    }
    return CULPRIT_OK;
}

/* Warns of the tests that are not kept, or fails if that is all of them. */
static culprit_status report_dropped(const struct subject *subject, const bool *kept,
                                     const char *name, const char *reason, culprit_error *error)
{
    enum { NAMED_MAX = 30 };
    const struct suite *suite = &subject->suite;
    SCOPED_BUFFER(names);
    size_t dropped = 0;
    for (size_t i = 0; i < suite->tests.count; i++)
        if (!kept[i] && ++dropped <= NAMED_MAX)
            buffer_printf(&names, " %s", suite->tests.items[i].name);
    if (dropped == suite->tests.count)
        return fail_input(error, "%s: no test can judge a version, since they %s", name, reason);
    if (dropped)
        session_warn(session_of(subject), "%s: left out %zu of %zu tests, which %s:%s%s", name,
                     dropped, suite->tests.count, reason, buffer_text(&names),
                     dropped > NAMED_MAX ? " and more" : "");
    return CULPRIT_OK;
}

static void keep_tests(struct subject *subject, struct outcomes *outcomes, const bool *kept)
{
    suite_keep(&subject->suite, kept);
    outcomes_keep(&subject->reference, kept);
    outcomes_keep(outcomes, kept);
}

culprit_status subject_drop_unsound_tests(struct subject *subject, const struct build *build,
                                          const char *name, culprit_error *error)
{
    const struct outcomes *first = &subject->reference;
    SCOPED_OUTCOMES(second);
    SCOPED_FREE bool *kept = allocate(first->count, sizeof *kept);
    TRY_MEMORY(kept, error);
    for (size_t i = 0; i < first->count; i++)
        kept[i] = outcome_is_finished(&first->items[i]);
    const struct test_batch batch = {.suite = &subject->suite, .chosen = kept, .reference = first};
    TRY(build_run(&second, build, &batch, error));

    for (size_t i = 0; i < second.count; i++)
        kept[i] = !subject->suite.tests.items[i].script || !outcome_ran_no_code(&second.items[i]);
    TRY(report_dropped(subject, kept, name,
                       "never start the program, for lack of an input or a driver, or because a "
                       "script exits first",
                       error));
    keep_tests(subject, &second, kept);
    for (size_t i = 0; i < second.count; i++)
        kept[i] = !second.items[i].ran || second.items[i].verdict == VERDICT_PASS;
    TRY(report_dropped(subject, kept, name,
                       "do not give the same result twice on the correct program", error));
    keep_tests(subject, &second, kept);
    return CULPRIT_OK;
}

/* It gets the same probes and name, so that even its undefined behaviour is likely the same. */
static culprit_status build_reference(struct subject *subject, const struct plan *plan,
                                      const char *name, culprit_error *error)
{
    const struct recipe *recipe = &subject->reference_recipe;
    SCOPED_BUILD(correct);
    const culprit_status status = build_new(&correct, subject->collector, recipe, plan, error);
    if (status == CULPRIT_BAD_INPUT &&
        names_count(&recipe->sources) < names_count(&subject->recipe.sources))
        error_prefix(error, "--reference must be a whole program, so repeat it for each source");
    TRY(status);
    TRY(build_rename(correct, name, error));
    return subject_run_reference(subject, correct, error);
}

culprit_status subject_build(struct build **out, struct subject *subject, const struct plan *plan,
                             culprit_error *error)
{
    TRY(build_new(out, subject->collector, &subject->recipe, plan, error));
    struct build *build = *out;
    if (!subject->suite.tests.count && driver_of(build)->list_tests) {
        TRY(driver_of(build)->list_tests(&subject->suite, build, error));
        TRY(finish_suite(subject, error));
    }
    /* A usage message may show the name, so it stays as typed wherever that still leads to it. */
    if (subject->recipe.program && strcmp(subject->suite.folder, subject->folder) == 0)
        TRY(build_rename(build, subject->recipe.program, error));
    const struct recipe *reference = &subject->reference_recipe;
    if (!subject->reference.count && (reference->program || names_count(&reference->sources)))
        TRY(build_reference(subject, plan, build->name, error));
    return CULPRIT_OK;
}

static culprit_status make_paths_relative(struct outcomes *outcomes, const char *folder,
                                          culprit_error *error)
{
    for (size_t i = 0; i < outcomes->count; i++) {
        struct outcome *outcome = &outcomes->items[i];
        if (!outcome->message)
            continue;
        SCOPED_BUFFER(text);
        put_relative_to(&text, span_of(outcome->message), folder);
        free(outcome->message);
        TRY_MEMORY(outcome->message = span_copy(buffer_span(&text)), error);
    }
    return CULPRIT_OK;
}

/* A glob may leave out the program that a case's name starts with, or name the test that has the
 * case. A whole test command is no such test: a word in it would match every failure. */
static void set_aside_ignored_failures(struct outcomes *outcomes, const struct subject *subject)
{
    for (const char *const *glob = subject->ignored_failures; glob && *glob; glob++) {
        bool has_matched = false;
        for (size_t i = 0; i < outcomes->count; i++) {
            const struct test *test = &subject->suite.tests.items[i];
            const struct suite *commands = subject->suite.commands;
            const char *own = test->case_hash ? strchr(test->key, '\t') + 1 : test->name;
            const struct test *command = commands ? &commands->tests.items[test->command] : test;
            if (!test_name_matches(test->name, *glob) && !test_name_matches(own, *glob) &&
                (command->runs_many || !test_name_matches(command->name, *glob)))
                continue;
            has_matched = true;
            if (outcomes->items[i].verdict == VERDICT_FAIL) {
                outcomes->items[i].verdict = VERDICT_SKIP;
                outcomes->items[i].set_aside = SET_ASIDE_AS_IGNORED;
            }
        }
        if (!has_matched)
            session_warn(session_of(subject), "--ignore-failures '%.200s' matches no test", *glob);
    }
}

static culprit_status keep_chosen_cases(struct outcomes *outcomes, struct subject *subject,
                                        culprit_error *error)
{
    SCOPED_FREE bool *kept = NULL;
    TRY(suite_choose(&kept, &subject->suite, subject->only, subject->only_count, error));
    keep_tests(subject, outcomes, kept);
    return CULPRIT_OK;
}

culprit_status subject_run_all(struct outcomes *outcomes, struct subject *subject,
                               struct build *build, culprit_error *error)
{
    struct test_batch batch = subject_batch(subject);
    batch.keeps_output = subject->keeps_output;
    batch.explains_failures = subject->recipe.records_stacks;
    batch.reports_changed_files = true;
    if (subject->recipe.cases)
        TRY(driver_of(build)->find_cases(outcomes, &subject->suite, build, &batch, error));
    else
        TRY(build_run(outcomes, build, &batch, error));
    if (!driver_of(build)->list_tests)
        TRY(keep_chosen_cases(outcomes, subject, error));
    TRY(make_paths_relative(outcomes, subject->folder, error));
    set_aside_ignored_failures(outcomes, subject);
    if (subject->on_build_tested)
        subject->on_build_tested(build);
    batch = subject_batch(subject);
    return subject->reruns ? set_aside_flaky_tests(outcomes, &batch, subject->reruns, build, error)
                           : CULPRIT_OK;
}

culprit_status subject_review(const struct subject *subject, struct outcomes *outcomes,
                              culprit_error *error)
{
    return subject->review ? subject->review(subject->review_data, outcomes, error) : CULPRIT_OK;
}

culprit_status subject_components(struct components *components, const struct subject *subject,
                                  const struct build *build, enum criterion criterion,
                                  culprit_error *error)
{
    TRY(build_components(components, build, criterion, subject->folder, error));
    if (!components->projection.probes)
        return fail_input(error, "the tests ran no code with probes; %s", build->probing_advice);
    return CULPRIT_OK;
}

/* A program may really take or print such bytes, so a test that passes is not mentioned. */
void subject_check_encoding(const struct subject *subject, const struct outcomes *outcomes)
{
    const struct test *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < outcomes->count; i++) {
        const struct test *test = &subject->suite.tests.items[i];
        if (!test->expected || outcomes->items[i].verdict != VERDICT_FAIL ||
            !find_part_not_utf8(test))
            continue;
        if (!first)
            first = test;
        count++;
    }
    if (first)
        session_warn(
            session_of(subject),
            "%s: text that is not UTF-8 may be why %zu of the tests failed, such as the %s of "
            "test '%.200s'; bytes are passed and compared as they are, so save the sheet as "
            "UTF-8",
            subject->tests_path, count, find_part_not_utf8(first), first->name);
}

culprit_status subject_keep_judged(struct subject *subject, struct outcomes *outcomes,
                                   bool keeps_failures, culprit_error *error)
{
    SCOPED_FREE bool *kept = allocate(outcomes->count, sizeof *kept);
    TRY_MEMORY(kept, error);
    subject_check_encoding(subject, outcomes);
    for (size_t i = 0; i < outcomes->count; i++)
        kept[i] = outcomes->items[i].verdict == VERDICT_PASS ||
                  (keeps_failures && outcomes->items[i].verdict == VERDICT_FAIL);
    keep_tests(subject, outcomes, kept);
    return CULPRIT_OK;
}
