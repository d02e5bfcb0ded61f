#include "collect/drivers/native/systems/ctest_environment.h"

/* By the first `count` variables, or else by ours. NULL if it is not set. */
static const char *value_of(const struct names *variables, size_t count, const char *name)
{
    while (count--) {
        struct span rest = names_span(variables, count);
        if (span_skip_prefix(&rest, name) && (!rest.size || span_skip_prefix(&rest, "=")))
            return rest.data[-1] == '=' ? rest.data : NULL;
    }
    return getenv(name);
}

/* A name alone takes the variable away, as it does for putenv(). */
static void put_modified(struct buffer *out, const char *name, struct span operation,
                         struct span value, const char *present, const char *original)
{
    const char *separator = "";
    if (present && *present && span_starts_with(operation, "path_list_"))
        separator = ":";
    else if (present && *present && span_starts_with(operation, "cmake_list_"))
        separator = ";";
    const int size = (int)value.size;
    buffer_append_text(out, name);
    if (span_is(operation, "set"))
        buffer_printf(out, "=%.*s", size, value.data);
    else if (span_is(operation, "reset") && original)
        buffer_printf(out, "=%s", original);
    else if (span_ends_with(operation, "_append"))
        buffer_printf(out, "=%s%s%.*s", span_of(present).data, separator, size, value.data);
    else if (span_ends_with(operation, "_prepend"))
        buffer_printf(out, "=%.*s%s%s", size, value.data, separator, span_of(present).data);
}

bool modify_environment(struct names *variables, const struct names *modifications)
{
    const size_t unmodified = names_count(variables);
    for (size_t i = 0; i < names_count(modifications); i++) {
        struct span value = names_span(modifications, i);
        SCOPED_FREE char *name = span_copy(span_next_field(&value, '='));
        const struct span operation = span_next_field(&value, ':');
        if (!name)
            return false;
        SCOPED_BUFFER(variable);
        put_modified(&variable, name, operation, value,
                     value_of(variables, names_count(variables), name),
                     value_of(variables, unmodified, name));
        if (variable.failed || !names_add(variables, buffer_span(&variable)))
            return false;
    }
    return true;
}
