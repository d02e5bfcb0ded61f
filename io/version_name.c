#include "io/version_name.h"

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
