#include "collect/drivers/agents/request.h"

#include "base/paths.h"
#include "collect/drivers/agents/protocol.h"
#include "collect/process/test_limits.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>

/* With its terminator. */
enum { NUMBER_BYTES_MAX = 24 };

static const char *in_digits(char out[NUMBER_BYTES_MAX], long long number)
{
    snprintf(out, NUMBER_BYTES_MAX, "%lld", number);
    return out;
}

#define DIGITS(number) in_digits((char[NUMBER_BYTES_MAX]){0}, (long long)(number))

double case_seconds(const struct session *session)
{
    return session->timeout > 0 ? session->timeout : DEFAULT_IDLE_SECONDS;
}

const struct known_case *known_case_of(const struct agent_collector *collector,
                                       const struct test *test)
{
    return &collector->cases.items[name_set_find(&collector->case_names, span_of(test->name))];
}

double put_wanted_test(struct buffer *out, const struct agent_collector *collector,
                       const struct test_batch *batch, size_t test)
{
    const struct session *session = collector->base.session;
    const struct test *wanted = &batch->suite->tests.items[test];
    struct test_limits limits = {.seconds = case_seconds(session), .loops = LONG_MAX};
    struct test_limits after_hang = limits;
    if (outcome_in(batch->typical, test)) {
        /* An agent knows only whether a mutant has hung, so that keeps its full factor. */
        const struct runaways often = {.hangs = UINT_MAX, .slowdown = INFINITY};
        limits = choose_limits(session, batch, test, &(struct runaways){0});
        after_hang = choose_limits(session, batch, test, &often);
    }
    put_record(out, "only", wanted->name, known_case_of(collector, wanted)->selector,
               DIGITS(1000 * limits.seconds), DIGITS(limits.loops), DIGITS(after_hang.loops));
    return limits.seconds;
}

/* An agent probes whole files. The functions that the plan leaves out are dropped afterwards. */
static void put_source(struct buffer *out, const struct agent_build *build, size_t index)
{
    const struct agent_collector *collector = agent_collector_of(&build->base);
    const struct source_file *source = &collector->sources.items[index];
    const char *path = names_at(&collector->source_paths.names, index);
    unsigned criteria = source->role == ROLE_PROGRAM ? plan_criteria(&build->plan, path, NULL) : 0;
    if (criteria & ~USUAL_CRITERIA)
        criteria |= ONLY(collector->language->cheapest);
    SCOPED_BUFFER(names);
    for (enum criterion criterion = 0; criterion < CRITERION_FILE; criterion++)
        if (criteria & ONLY(criterion))
            buffer_printf(&names, "%s%s", names.size ? "," : "", criterion_names[criterion]);
    put_record(out, "file", path, buffer_text(&names), DIGITS(source->lines),
               span_of(source->package).data);
    out->failed |= names.failed;
}

culprit_status make_request(char **folder, const struct agent_build *build, struct span records,
                            culprit_error *error)
{
    const struct agent_collector *collector = agent_collector_of(&build->base);
    const struct project *project = collector->project;
    SCOPED_BUFFER(text);
    put_record(&text, "protocol", PROTOCOL_VERSION);
    put_record(&text, "origin", project->root);
    put_record(&text, "copy", project->copy);
    put_record(&text, "workspace", project->workspace);
    put_record(&text, "milliseconds", DIGITS(1000 * case_seconds(collector->base.session)));
    if (build->plan.counts_loops)
        put_record(&text, "loops", "1");
    if (build->mutant_folder)
        put_record(&text, "mutant", build->mutant_folder);
    for (size_t i = 0; i < collector->sources.count; i++)
        put_source(&text, build, i);
    buffer_append(&text, build->mutated_sources.data, build->mutated_sources.size);
    buffer_append(&text, records.data, records.size);

    unsigned number;
    TRY(session_new_folder(collector->base.session, folder, &number, error));
    SCOPED_FREE char *path = path_join(*folder, REQUEST_FILE);
    TRY_MEMORY(path, error);
    return write_whole_file(path, &text, error);
}
