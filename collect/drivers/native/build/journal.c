#include "collect/drivers/native/build/journal.h"

#include "base/paths.h"

#include <unistd.h>

static struct span next_call(struct span *rest)
{
    static const char start[] = "\n" EVENT_CALL "\t";
    const char *next = memmem(rest->data, rest->size, start, strlen(start));
    const struct span call =
        span_before(*rest, next ? (size_t)(next + 1 - rest->data) : rest->size);
    *rest = span_from(*rest, call.size);
    return call;
}

culprit_status journal_read(struct journal *journal, const char *path, culprit_error *error)
{
    SCOPED_BUFFER(all);
    if (access(path, F_OK) == 0)
        TRY(read_whole_file(&all, path, SIZE_MAX, error));
    SCOPED_NAME_SET(outputs);
    SCOPED_FREE VECTOR(struct span) latest = {0};
    for (struct span rest = buffer_span(&all); rest.size;) {
        const struct span call = next_call(&rest);
        struct span lines = call;
        const uint32_t output = name_set_add(&outputs, span_next_field(&lines, '\n'));
        TRY_MEMORY(output != NAME_NOT_FOUND, error);
        if (output < latest.count)
            latest.items[output] = call;
        else
            TRY_MEMORY(vector_push(&latest, call), error);
    }
    journal->text.size = 0;
    for (size_t i = 0; i < latest.count; i++)
        buffer_append(&journal->text, latest.items[i].data, latest.items[i].size);
    TRY_MEMORY(!journal->text.failed, error);
    return CULPRIT_OK;
}

static bool is_current(struct span call)
{
    while (call.size) {
        struct span fields = span_next_field(&call, '\n');
        const struct span event = span_next_field(&fields, '\t');
        if (span_is(event, EVENT_FAILED))
            return false;
        if (!span_is(event, EVENT_CALL) && !span_is(event, EVENT_COMPILED))
            continue;
        SCOPED_FREE char *path = span_copy(first_field(fields));
        if (path && access(path, F_OK) != 0)
            return false;
    }
    return true;
}

culprit_status journal_write_current(const struct journal *journal, const char *path,
                                     culprit_error *error)
{
    SCOPED_BUFFER(kept);
    for (struct span rest = buffer_span(&journal->text); rest.size;) {
        const struct span call = next_call(&rest);
        if (is_current(call))
            buffer_append(&kept, call.data, call.size);
    }
    return write_whole_file(path, &kept, error);
}

bool journal_next(struct event *event, const struct journal *journal)
{
    if (!event->rest.data)
        event->rest = buffer_span(&journal->text);
    if (!event->rest.size)
        return false;
    event->fields = span_next_field(&event->rest, '\n');
    event->name = span_next_field(&event->fields, '\t');
    if (span_is(event->name, EVENT_COMPILED))
        event->compiled = event->fields;
    else if (span_is(event->name, EVENT_CALL))
        event->compiled = span_of("");
    return true;
}

bool is_cxx_compilation(struct span fields)
{
    span_next_field(&fields, '\t');
    span_next_field(&fields, '\t');
    return span_is(first_field(fields), "c++");
}

bool journal_has(const struct journal *journal, const char *name)
{
    for (struct event event = {0}; journal_next(&event, journal);)
        if (span_is(event.name, name))
            return true;
    return false;
}

bool is_about_a_trial(struct span text)
{
    return span_contains(text, "/CMakeScratch/") || span_contains(text, "/CMakeTmp") ||
           span_contains(text, "/CMakeFiles/_CMake") || span_contains(text, "/CompilerIdC") ||
           span_contains(text, "/conftest.") || span_ends_with(text, "/conftest") ||
           span_contains(text, "/meson-private/");
}

void journal_release(struct journal *journal)
{
    buffer_release(&journal->text);
}
