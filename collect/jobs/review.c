#include "collect/jobs/review.h"

#include "base/system.h"
#include "collect/jobs/summary.h"
#include "collect/suite/results.h"
#include "io/read/tables/sheet.h"
#include "io/read/verdicts/verdict.h"

static void show_test(const struct run_options *options, const struct test *test,
                      const struct outcome *outcome)
{
    SCOPED_BUFFER(text);
    buffer_printf(&text, "\n%s:", test->name);
    for (size_t i = 0; i < names_count(&test->arguments); i++)
        buffer_printf(&text, " %s", names_at(&test->arguments, i));
    if (test->input)
        buffer_printf(&text, "\ninput: %s", test->input);
    if (test->expected)
        buffer_printf(&text, "\nexpected: %s", test->expected);
    buffer_printf(&text, "\noutput: %s\n", outcome->output);
    if (outcome->status)
        buffer_printf(&text, "exit status: %d\n", outcome->status);
    options->running.on_text(span_of(buffer_text(&text)));
}

static bool read_answer(struct span answer, enum verdict *verdict)
{
    answer = span_trim(answer);
    if (title_is_among(answer, "y yes"))
        answer = span_of("pass");
    else if (title_is_among(answer, "n no"))
        answer = span_of("fail");
    else if (title_is_among(answer, "s"))
        answer = span_of("skip");
    return read_verdict_word(answer, verdict);
}

/* The Hybrid paper's semi-automatic mode: a person judges each test that ran to its end. */
static culprit_status ask_verdicts(const struct review *review, struct outcomes *outcomes,
                                   culprit_error *error)
{
    const struct run_options *options = review->options;
    SCOPED_BUFFER(answer);
    for (size_t i = 0; i < outcomes->count; i++) {
        struct outcome *outcome = &outcomes->items[i];
        if (outcome->ending != ENDING_EXIT)
            continue;
        show_test(options, &review->subject->suite.tests.items[i], outcome);
        do {
            answer.size = 0;
            TRY(options->ask(&answer, options->running.interruption, error));
        } while (!read_answer(span_of(buffer_text(&answer)), &outcome->verdict));
    }
    options->running.on_text(span_of("\n"));
    return CULPRIT_OK;
}

static culprit_status review_outcomes(void *data, struct outcomes *outcomes, culprit_error *error)
{
    const struct review *review = data;
    const struct suite *suite = &review->subject->suite;
    const char *results = review->options->results;
    if (review->options->ask)
        TRY(ask_verdicts(review, outcomes, error));
    sum_up_tests(review->subject, outcomes);
    SCOPED_BUFFER(endings);
    if (!review->subject->recipe.project)
        put_abnormal_endings(&endings, review->subject, outcomes);
    review->options->running.on_details(buffer_span(&endings));
    subject_check_encoding(review->subject, outcomes);
    if (review->own_sheet.text.size)
        return results_write_back(results, &review->own_sheet, suite, outcomes, error);
    return results ? results_write(results, suite, outcomes, error) : CULPRIT_OK;
}

culprit_status review_attach(struct review *review, struct subject *subject,
                             const struct run_options *options, culprit_error *error)
{
    *review = (struct review){.options = options, .subject = subject};
    subject->review = review_outcomes;
    subject->review_data = review;
    subject->reruns = options->reruns;
    subject->ignored_failures = options->ignore_failures;
    subject->keeps_output = options->results || options->ask;
    if (!is_same_file(options->results, subject->tests_path))
        return CULPRIT_OK;
    return own_sheet_read(&review->own_sheet, session_of(subject)->context, options->results,
                          &subject->suite, error);
}

void review_release(struct review *review)
{
    buffer_release(&review->own_sheet.text);
}
