/* Reads the verdicts, then the coverage files on all threads, and joins the two by name. */
#include "io/read/coverage/gather.h"

#include "engine/runtime/parallel.h"
#include "io/read/coverage/assemble.h"
#include "io/read/coverage/checks.h"
#include "io/read/coverage/feed.h"
#include "io/read/coverage/test_level.h"
#include "io/read/verdicts/subtests.h"
#include "io/read/verdicts/test_names.h"

static culprit_status read_verdicts(struct verdicts *verdicts, const struct reading *reading)
{
    const struct origin *origin = reading->origin;
    culprit_error *error = reading->error;
    if (!origin->verdicts.count)
        return fail_input(
            error,
            "%s: coverage does not say which tests failed, and no verdicts are beside it; "
            "add `verdicts` FILE, with JUnit XML or a table of test and pass or fail",
            origin->file->path);
    if (origin->verdicts_are_in_doubt)
        return fail_input(error, "both %s and %s hold verdicts; choose with `verdicts`",
                          origin->verdicts.items[0].file->path,
                          origin->verdicts.items[1].file->path);
    for (size_t i = 0; i < origin->verdicts.count; i++) {
        const struct part *part = &origin->verdicts.items[i];
        SCOPED_STREAM(stream);
        TRY(stream_open(&stream, reading->context, part->file, error));
        TRY(part->format->read_verdicts(verdicts, stream, error));
    }
    if (!verdicts->outcomes.count && !verdicts->cases.list.count)
        return fail_input(
            error,
            "%s: no test is in it; verdicts are JUnit XML, or a table of test and pass or fail",
            origin->verdicts.items[0].file->path);
    TRY(test_cases_name(verdicts, error));
    TRY(subtests_link(verdicts, error));
    return verdicts_index(verdicts, error);
}

/* Warnings are stored, so they name files in a way that does not depend on where the version is. */
static culprit_status name_parts(struct coverage *coverage, culprit_error *error)
{
    const part_list *parts = &coverage->reading->origin->parts;
    for (size_t i = 0; i < parts->count; i++) {
        const struct part *part = &parts->items[i];
        TRY_MEMORY(names_add_printf(&coverage->part_names, "%s%s%s", part->folders,
                                    *part->folders ? "/" : "", part->file->name),
                   error);
    }
    return CULPRIT_OK;
}

static culprit_status read_part(void *data, size_t task, unsigned worker, culprit_error *error)
{
    (void)worker;
    struct coverage *coverage = data;
    const struct origin *origin = coverage->reading->origin;
    const struct part *part = &origin->parts.items[task];
    if (part->format != origin->format)
        return CULPRIT_OK;
    SCOPED(feed_release)
    struct feed feed = {.error = error,
                        .coverage = coverage,
                        .part = part,
                        .name = names_at(&coverage->part_names, task)};
    TRY(stream_open(&feed.stream, coverage->reading->context, part->file, error));
    TRY(part->format->read_coverage(&feed));
    TRY(stream_blame(feed.stream, feed_flush(&feed), error));
    pthread_mutex_lock(&coverage->lock);
    for (size_t kind = 0; kind < ODDITY_KINDS; kind++)
        oddities_merge(&coverage->oddities[kind], &feed.oddities[kind]);
    pthread_mutex_unlock(&coverage->lock);
    job_report(task + 1, origin->parts.count);
    return CULPRIT_OK;
}

static culprit_status gather(struct coverage *coverage, culprit_error *error)
{
    const struct reading *reading = coverage->reading;
    TRY(read_verdicts(&coverage->verdicts, reading));
    const size_t tests = coverage->verdicts.outcomes.count;
    coverage->rows = allocate_zeroed(tests, sizeof *coverage->rows);
    TRY_MEMORY(coverage->rows, error);
    coverage->sources.test_count = tests;
    coverage->sources.lists_only_lines_run = reading->origin->format->lists_only_lines_run;
    TRY(name_parts(coverage, error));
    const uint64_t room =
        MIN(context_share(reading->context) / reading->context->threads, 256 * MIB);
    TRY_MEMORY(records_init(&coverage->records, reading->origin->bytes, room), error);
    return parallel_run(reading->context, reading->origin->parts.count, read_part, coverage, error);
}

culprit_status coverage_read(struct reading *reading)
{
    culprit_error *error = reading->error;
    SCOPED(coverage_release)
    struct coverage coverage = {.reading = reading,
                                .verdicts.fail_value = reading->origin->fail_value};
    pthread_mutex_init(&coverage.lock, NULL);
    TRY(gather(&coverage, error));
    TRY(coverage_check_join(&coverage, error));
    TRY(coverage_choose_test_level(&coverage, error));
    TRY(test_cases_warn(&coverage.verdicts.cases, &coverage.verdicts.warnings, error));
    SCOPED_NAMES(path_warnings);
    TRY(coverage_join_sources(&coverage, &reading->aliases, &path_warnings, error));
    TRY(coverage_check_counters(&coverage, error));
    TRY(coverage_assemble(&coverage, reading));
    TRY_MEMORY(names_add_all(&reading->spectrum->warnings, &path_warnings), error);
    return coverage_list_warnings(&coverage, &reading->spectrum->warnings, error);
}
