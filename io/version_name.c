#include "io/version_name.h"

#include "base/buffer.h"

#include <stdio.h>

struct span without_report_folders(struct span path)
{
    if (span_is(path, "sfl/txt"))
        return span_before(path, 0);
    span_skip_suffix(&path, "/sfl/txt");
    return path;
}

struct span last_part(struct span path)
{
    span_split_last(path, '/', NULL, &path);
    return path;
}

struct span program_of_version(struct span name, struct span otherwise)
{
    struct span stem, digits, parent;
    uint64_t number;
    if (span_split_last(last_part(name), '-', &stem, &digits) && stem.size &&
        span_to_number(digits, &number))
        return stem;
    return span_split_last(name, '/', &parent, NULL) ? last_part(parent) : otherwise;
}

struct span bug_of_version(char spare[BUG_NAME_BYTES], const char *version)
{
    struct span project, number;
    if (!span_split_last(last_part(span_of(version)), '-', &project, &number) &&
        !span_split_last(span_of(version), '/', &project, &number))
        return span_of("");
    snprintf(spare, BUG_NAME_BYTES, "%.*s-%.*s", SPAN_ARGS(last_part(project)), SPAN_ARGS(number));
    return span_of(spare);
}

static bool leads_upwards(const char *path)
{
    for (struct span rest = span_of(path); rest.size;)
        if (span_is(span_next_field(&rest, '/'), ".."))
            return true;
    return false;
}

culprit_status path_for_version(char **out, const char *pattern, const char *version,
                                culprit_error *error)
{
    if (strstr(pattern, VERSION_MARK) && leads_upwards(version))
        return fail_input(error, "version %s: its name would lead out of %s; rename it", version,
                          pattern);
    SCOPED_BUFFER(path);
    for (const char *mark; (mark = strstr(pattern, VERSION_MARK));) {
        buffer_printf(&path, "%.*s%s", (int)(mark - pattern), pattern, version);
        pattern = mark + strlen(VERSION_MARK);
    }
    buffer_append_text(&path, pattern);
    TRY_MEMORY(!path.failed && (*out = span_copy(buffer_span(&path))), error);
    return CULPRIT_OK;
}
