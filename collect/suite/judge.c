#include "collect/suite/judge.h"

#include <regex.h>

struct span without_trailing_space(struct span text)
{
    while (text.size && is_space(text.data[text.size - 1]))
        text.size--;
    return text;
}

/* A sheet's line breaks are its editor's, so a carriage return before one does not count. */
static bool is_expected(struct span output, struct span expected)
{
    output = without_trailing_space(output);
    expected = without_trailing_space(expected);
    while (output.size && expected.size) {
        struct span got = span_next_field(&output, '\n');
        struct span wanted = span_next_field(&expected, '\n');
        span_skip_suffix(&got, "\r");
        span_skip_suffix(&wanted, "\r");
        if (!span_equal(got, wanted))
            return false;
    }
    return !output.size && !expected.size;
}

static culprit_status match_any(bool *matched, const struct test *test,
                                const struct names *patterns, struct buffer *text,
                                culprit_error *error)
{
    *matched = false;
    for (size_t i = 0; i < names_count(patterns) && !*matched; i++) {
        regex_t pattern;
        if (regcomp(&pattern, names_at(patterns, i), REG_EXTENDED | REG_NOSUB) != 0)
            return fail_input(error,
                              "test '%.200s': cannot read the expression '%.200s'; choose the "
                              "other tests with --only",
                              test->name, names_at(patterns, i));
        *matched = regexec(&pattern, buffer_text(text), 0, NULL, 0) == 0;
        regfree(&pattern);
    }
    return CULPRIT_OK;
}

/* CTest's rules, of which the plainest is that 0 passes. */
static culprit_status judge_by_status(struct outcome *outcome, const struct test *test,
                                      struct span output, culprit_error *error)
{
    SCOPED_BUFFER(text);
    bool passes, fails, skips;
    buffer_append(&text, output.data, output.size);

    TRY(match_any(&passes, test, &test->pass_patterns, &text, error));
    TRY(match_any(&fails, test, &test->fail_patterns, &text, error));
    TRY(match_any(&skips, test, &test->skip_patterns, &text, error));
    TRY_MEMORY(!text.failed, error);
    if (!names_count(&test->pass_patterns))
        passes = outcome->status == 0;
    const bool succeeded = passes && !fails;
    if (skips || (test->has_skip_status && outcome->status == test->skip_status))
        outcome->verdict = VERDICT_SKIP;
    else
        outcome->verdict = succeeded != test->should_fail ? VERDICT_PASS : VERDICT_FAIL;
    return CULPRIT_OK;
}

culprit_status judge(struct outcome *outcome, const struct test *test,
                     const struct outcome *reference, struct span output, culprit_error *error)
{
    bool passes = false;
    /* Where the reference crashes too, it is the test that is unsound. */
    if (reference)
        passes = outcome_is_finished(outcome) && outcome->digest == reference->digest;
    else if (outcome->ending == ENDING_EXIT && test->expected)
        passes = is_expected(output, span_of(test->expected));
    else if (outcome->ending == ENDING_EXIT)
        return judge_by_status(outcome, test, output, error);
    outcome->verdict = passes ? VERDICT_PASS : VERDICT_FAIL;
    return CULPRIT_OK;
}
