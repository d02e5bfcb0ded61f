#include "io/files/sources.h"

#include "base/paths.h"
#include "io/version_name.h"

static bool read_below(struct source_file *file, const char *root, const char *name)
{
    SCOPED_FREE char *path = path_join(root, name);
    SCOPED_FREE char *real = path ? realpath(path, NULL) : NULL;
    if (!real || !path_below(real, root) ||
        read_whole_file(&file->text, real, SOURCE_FILE_BYTES_MAX, NULL) != CULPRIT_OK ||
        memchr(file->text.data, '\0', file->text.size))
        return false;
    file->path = TAKE(real);
    return true;
}

/* An absolute path may be from another machine, so ever shorter ends of it are tried. */
static bool find_file(struct source_file *file, const char *root, const char *name)
{
    const bool is_absolute = name[0] == '/';
    for (const char *rest = name; rest && *rest;
         rest = is_absolute && strchr(rest, '/') ? strchr(rest, '/') + 1 : NULL)
        if (read_below(file, root, rest))
            return true;
    buffer_release(&file->text);
    file->text = (struct buffer){0};
    return false;
}

uint32_t sources_add(struct sources *sources, struct span name)
{
    const uint32_t number = name_set_add(&sources->names, name);
    if (number != sources->files.count)
        return number;
    if (!vector_push(&sources->files, (struct source_file){0}))
        return NAME_NOT_FOUND;
    struct source_file *file = &sources->files.items[number];
    if (sources->bytes >= SOURCES_BYTES_MAX ||
        !find_file(file, sources->root, names_at(&sources->names.names, number)))
        return number;
    sources->bytes += file->text.size;
    struct span rest = buffer_span(&file->text);
    for (span_skip_prefix(&rest, "\xef\xbb\xbf"); rest.size; span_next_field(&rest, '\n'))
        if (!vector_push(&file->line_starts, (uint32_t)(rest.data - file->text.data)))
            return NAME_NOT_FOUND;
    return number;
}

struct span source_file_line(const struct source_file *file, size_t line)
{
    if (!line || line > file->line_starts.count)
        return span_of("");
    struct span rest = span_from(buffer_span(&file->text), file->line_starts.items[line - 1]);
    struct span text = span_next_field(&rest, '\n');
    span_skip_suffix(&text, "\r");
    return text;
}

culprit_status sources_check_outputs(const struct sources *sources, const struct outputs *outputs,
                                     culprit_error *error)
{
    for (size_t i = 0; i < sources->files.count; i++)
        TRY(outputs_check_input(outputs, sources->files.items[i].path, error));
    return CULPRIT_OK;
}

void sources_release(struct sources *sources)
{
    for (size_t i = 0; i < sources->files.count; i++) {
        buffer_release(&sources->files.items[i].text);
        free(sources->files.items[i].line_starts.items);
        free(sources->files.items[i].path);
    }
    free(sources->files.items);
    free(sources->root);
    name_set_release(&sources->names);
}

culprit_status sources_open(struct sources *sources, const char *root, const char *version,
                            culprit_error *error)
{
    SCOPED_FREE char *path = NULL;
    TRY(path_for_version(&path, root, version, error));
    TRY_MEMORY(sources->root = absolute_path(path), error);
    return CULPRIT_OK;
}
