#include "collect/jobs/summary.h"

#include "base/paths.h"
#include "engine/runtime/job.h"

enum { TESTS_NAMED_MAX = 10, ENDINGS_SHOWN_MAX = 3, PLACES_NAMED_MAX = 8 };

/* Returns how many there are. */
static size_t put_flaky_tests(struct buffer *out, const struct subject *subject,
                              const struct outcomes *outcomes)
{
    size_t count = 0;
    for (size_t i = 0; i < outcomes->count; i++)
        if (outcomes->items[i].set_aside == SET_ASIDE_AS_FLAKY && ++count <= TESTS_NAMED_MAX)
            buffer_printf(out, "%s'%.100s'", count > 1 ? ", " : "",
                          subject->suite.tests.items[i].name);
    if (count > TESTS_NAMED_MAX)
        buffer_printf(out, " and %zu more", count - TESTS_NAMED_MAX);
    return count;
}

static void note_counts(const struct outcomes *outcomes, const size_t verdicts[VERDICT_FAIL + 1])
{
    static const char *const endings[ENDINGS] = {"", "crashed", "timed out", "wrote too much",
                                                 "took too much memory"};
    static const char *const reasons[SET_ASIDE_REASONS] = {"skipped", "flaky", "ignored"};
    size_t ended[ENDINGS] = {0}, aside[SET_ASIDE_REASONS] = {0};
    for (size_t i = 0; i < outcomes->count; i++) {
        const struct outcome *outcome = &outcomes->items[i];
        ended[outcome->ending] += outcome->verdict == VERDICT_FAIL;
        aside[outcome->set_aside] += outcome->verdict == VERDICT_SKIP;
    }
    SCOPED_BUFFER(rest);
    for (size_t ending = ENDING_CRASH; ending < ENDINGS; ending++)
        if (ended[ending])
            buffer_printf(&rest, "%s%zu %s", rest.size ? ", " : " (", ended[ending],
                          endings[ending]);
    buffer_append_text(&rest, rest.size ? ")" : "");
    for (size_t reason = 0; reason < SET_ASIDE_REASONS; reason++)
        if (aside[reason])
            buffer_printf(&rest, ", %zu %s", aside[reason], reasons[reason]);
    job_note("%zu test%s: %zu passed, %zu failed%s", outcomes->count, plural(outcomes->count),
             verdicts[VERDICT_PASS], verdicts[VERDICT_FAIL], buffer_text(&rest));
}

void sum_up_tests(const struct subject *subject, const struct outcomes *outcomes)
{
    size_t verdicts[VERDICT_FAIL + 1] = {0};
    for (size_t i = 0; i < outcomes->count; i++)
        verdicts[outcomes->items[i].verdict]++;
    note_counts(outcomes, verdicts);

    SCOPED_BUFFER(names);
    const bool may_share_files = subject->recipe.project &&
                                 session_of(subject)->context->threads > 1 &&
                                 subject->suite.commands->tests.count > 1;
    if (put_flaky_tests(&names, subject, outcomes))
        job_warn("set aside as flaky, since they failed and then passed: %s%s", buffer_text(&names),
                 may_share_files ? "; if tests share files, use --jobs 1" : "");
    if (verdicts[VERDICT_PASS] || !verdicts[VERDICT_FAIL])
        return;
    if (verdicts[VERDICT_FAIL] == 1 && subject->recipe.cases)
        job_warn(
            "there is only one test, so coverage alone cannot rank the code that it ran; split "
            "it into test functions, or have its script print PASS or FAIL after each run, or try "
            "--method mutation");
    else if (verdicts[VERDICT_FAIL] > 1 && !subject->recipe.project)
        job_warn(
            "every test failed; if that is a surprise, --results FILE shows what they printed");
}

void put_abnormal_endings(struct buffer *out, const struct subject *subject,
                          const struct outcomes *outcomes)
{
    for (size_t i = 0, shown = 0; i < outcomes->count && shown < ENDINGS_SHOWN_MAX; i++) {
        const struct outcome *outcome = &outcomes->items[i];
        struct span message = span_of(outcome->message);
        const bool is_abnormal = outcome->ending || outcome_ran_no_code(outcome) ||
                                 span_contains(message, "Sanitizer: ");
        if (outcome->verdict != VERDICT_FAIL || !is_abnormal)
            continue;
        buffer_printf(out, "test '%s':\n", subject->suite.tests.items[i].name);
        while (message.size) {
            const struct span line = span_next_field(&message, '\n');
            buffer_printf(out, "    %.*s\n", (int)line.size, line.data);
        }
        shown++;
    }
}

/* A folder stands for its files where the folder's name is the reason. */
static struct span place_of(const struct scope *scope, const char *path, enum code_role role)
{
    const char *below = path_below(path, scope->root);
    if (!below)
        return span_before(span_of(path), (size_t)(base_name(path) - path));
    for (const char *slash = below; (slash = strchr(slash, '/')); slash++) {
        SCOPED_FREE char *sample = text_printf("%.*sa.c", (int)(slash + 1 - path), path);
        if (sample && scope_decide(scope, sample, scope_role(scope, sample)) == role)
            return (struct span){below, (size_t)(slash + 1 - below)};
    }
    return span_of(below);
}

static void put_places(struct buffer *out, const struct scope *scope, const struct names *paths,
                       enum code_role role)
{
    SCOPED_NAME_SET(places);
    for (size_t i = 0; i < names_count(paths); i++)
        out->failed |=
            name_set_add(&places, place_of(scope, names_at(paths, i), role)) == NAME_NOT_FOUND;
    const size_t count = names_count(&places.names);
    SCOPED_FREE const char **sorted = allocate(count, sizeof *sorted);
    for (size_t i = 0; sorted && i < count; i++)
        sorted[i] = names_at(&places.names, i);
    sort_array(sorted, sorted ? count : 0, sizeof *sorted, compare_texts_naturally);
    for (size_t i = 0; sorted && i < MIN(count, PLACES_NAMED_MAX); i++)
        buffer_printf(out, "%s%s", i ? ", " : "", sorted[i]);
    if (count > PLACES_NAMED_MAX)
        buffer_printf(out, " and %zu more", count - PLACES_NAMED_MAX);
}

void note_left_out(const struct build *build)
{
    static const char *const kinds[CODE_ROLES] = {[ROLE_TESTS] = "test code",
                                                  [ROLE_THIRD_PARTY] = "third-party code",
                                                  [ROLE_EXCLUDED] = "excluded code"};
    SCOPED_BUFFER(text);
    for (size_t role = ROLE_TESTS; role < CODE_ROLES; role++) {
        if (!names_count(&build->left_out[role].names))
            continue;
        buffer_printf(&text, "%s%s (", text.size ? " and " : "", kinds[role]);
        put_places(&text, &build->recipe->scope, &build->left_out[role].names,
                   (enum code_role)role);
        buffer_append_char(&text, ')');
    }
    if (text.size)
        job_note("left out %s; %s", buffer_text(&text),
                 build->recipe->project ? "--include GLOB brings code back"
                                        : "--probes FILE chooses other code");
}
