#include "collect/drivers/native/build/staleness.h"

#include "base/paths.h"
#include "collect/collector/plan.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* In nanoseconds; 0 if the file is missing. */
static int64_t date_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec
                                    : 0;
}

/* Returns the rest of a plan's text, and adds the files that it replaces by mutants. */
static struct span take_replaced(struct name_set *replaced, struct span plan, bool *failed)
{
    static const char start[] = "\n" PLAN_REPLACE "\t";
    const char *first = memmem(plan.data, plan.size, start, strlen(start));
    const size_t size = first ? (size_t)(first + 1 - plan.data) : plan.size;
    for (struct span rest = span_from(plan, size); rest.size;) {
        struct span fields = span_next_field(&rest, '\n');
        span_next_field(&fields, '\t');
        *failed |= name_set_add(replaced, first_field(fields)) == NAME_NOT_FOUND;
    }
    return span_before(plan, size);
}

/* Make does not link again when a wildcard has lost a file, or a library has an old date. */
static culprit_status remove_programs(const struct staleness *staleness, culprit_error *error)
{
    for (struct event event = {0}; journal_next(&event, staleness->journal);) {
        if (!span_is(event.name, EVENT_PROGRAM))
            continue;
        SCOPED_FREE char *path = span_copy(event.fields);
        TRY_MEMORY(path, error);
        if (path_below(path, staleness->copy))
            unlink(path);
    }
    return CULPRIT_OK;
}

culprit_status touch_stale_sources(const struct staleness *staleness, culprit_error *error)
{
    SCOPED_NAME_SET(replaced);
    SCOPED_NAME_SET(stale);
    bool failed = false;
    const struct span rules = take_replaced(&replaced, staleness->plan, &failed);
    const bool has_new_rules =
        !span_equal(rules, take_replaced(&replaced, staleness->earlier_plan, &failed)) ||
        staleness->changes.has_other_rules;
    TRY_MEMORY(!failed, error);

    int64_t output_date = 0;
    for (struct event event = {0}; journal_next(&event, staleness->journal);) {
        if (!span_is(event.name, EVENT_CALL) && !span_is(event.name, EVENT_READ))
            continue;
        SCOPED_FREE char *path = span_copy(event.fields);
        TRY_MEMORY(path, error);
        if (span_is(event.name, EVENT_CALL))
            output_date = date_of(path);
        else if (has_new_rules || name_set_find(&replaced, event.fields) != NAME_NOT_FOUND ||
                 (output_date && date_of(path) > output_date))
            TRY_MEMORY(name_set_add(&stale, first_field(event.compiled)) != NAME_NOT_FOUND, error);
    }
    for (size_t i = 0; i < names_count(&stale.names); i++)
        if (path_below(names_at(&stale.names, i), staleness->copy))
            utimensat(AT_FDCWD, names_at(&stale.names, i), NULL, 0);
    return staleness->changes.has_other_files ? remove_programs(staleness, error) : CULPRIT_OK;
}

void put_build_defaults(struct buffer *out, const char *source)
{
    static const char *const files[] = {"CMakeLists.txt", "meson_options.txt", "meson.options",
                                        "GNUmakefile",    "makefile",          "Makefile"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        SCOPED_FREE char *path = path_join(source, files[i]);
        SCOPED_BUFFER(text);
        out->failed |= !path;
        if (!path || read_whole_file(&text, path, 16 * MIB, NULL) != CULPRIT_OK)
            continue;
        for (struct span rest = buffer_span(&text); rest.size;) {
            const struct span line = span_trim(span_next_field(&rest, '\n'));
            struct span name;
            if (span_starts_with(line, "option") || span_starts_with(line, "OPTION") ||
                span_contains(line, " CACHE ")) {
                buffer_printf(out, "%.*s\n", (int)line.size, line.data);
            } else if (span_contains(line, "?=") && span_split(line, '?', &name, NULL)) {
                SCOPED_FREE char *variable = span_copy(span_trim(name));
                if (variable && getenv(variable))
                    buffer_printf(out, "%s=%s\n", variable, getenv(variable));
            }
        }
    }
}
