#include "collect/drivers/jvm/sources.h"

#include "base/paths.h"
#include "collect/suite/words.h"

static struct span skip_comments(struct span text)
{
    for (text = span_trim(text);; text = span_trim(text)) {
        if (span_starts_with(text, "//")) {
            span_next_field(&text, '\n');
        } else if (span_skip_prefix(&text, "/*")) {
            const char *end = memmem(text.data, text.size, "*/", 2);
            text = span_from(text, end ? (size_t)(end + 2 - text.data) : text.size);
        } else {
            return text;
        }
    }
}

static void put_package(struct buffer *out, struct span text)
{
    span_skip_prefix(&text, "\xef\xbb\xbf");
    text = skip_comments(text);
    if (!span_skip_prefix(&text, "package") || !text.size || is_name_character(text.data[0]))
        return;
    while ((text = skip_comments(text)).size && text.data[0] != ';') {
        buffer_append(out, text.data[0] == '.' ? "/" : text.data, 1);
        text = span_from(text, 1);
    }
}

static bool uses_test_framework(struct span text)
{
    static const char *const imports[] = {"\nimport org.junit.", "\nimport static org.junit.",
                                          "\nimport junit.framework.", "\nimport org.testng."};
    for (size_t i = 0; i < COUNT_OF(imports); i++)
        if (span_contains(text, imports[i]))
            return true;
    return false;
}

/* The folders of a package, as in com/example, say nothing of a role. Nor does a file's name where
 * the layout says that it is the program's. */
bool examine_java_source(struct source_file *source, const struct scope *scope, const char *path,
                         struct span text)
{
    SCOPED_BUFFER(package);
    put_package(&package, text);
    source->package = span_copy(buffer_span(&package));
    struct span root = span_before(span_of(path), (size_t)(base_name(path) - path - 1));
    if (span_skip_suffix(&root, buffer_text(&package)))
        span_skip_suffix(&root, "/");
    const bool is_main =
        span_ends_with(root, "/src/main/java") || span_ends_with(root, "/src/main");
    SCOPED_FREE char *judged =
        text_printf("%.*s/%s", (int)root.size, root.data, is_main ? "A.java" : base_name(path));
    if (!judged || !source->package || package.failed)
        return false;
    if (path_below(judged, scope->root))
        source->role = scope_role(scope, judged);
    if (source->role == ROLE_PROGRAM && !is_main && uses_test_framework(text))
        source->role = ROLE_TESTS;
    return true;
}
