#include "collect/drivers/native/mutate/c_file.h"

#include "base/paths.h"

struct parsing c_file_parsing(const struct c_file *file)
{
    return (struct parsing){.path = file->base.path,
                            .includer = file->includer,
                            .is_cxx = file->is_cxx,
                            .flags = &file->flags};
}

static bool includes_itself(const struct c_file *file)
{
    SCOPED_FREE char *directive = text_printf("include \"%s\"", base_name(file->base.path));
    return directive && span_contains(file->base.text, directive);
}

culprit_status c_file_new(struct c_file **out, const char *path, struct span fields, bool is_shared,
                          culprit_error *error)
{
    SCOPED(c_file_drop) struct c_file *file = allocate_zeroed(1, sizeof *file);
    TRY_MEMORY(file, error);
    const struct span compiled = span_next_field(&fields, '\t');
    const struct span spelling = span_next_field(&fields, '\t');
    const bool is_included = !span_is(compiled, path);
    TRY_MEMORY(file->base.path = span_copy(span_of(path)), error);
    TRY_MEMORY(file->spelling = span_copy(is_included || is_shared ? span_of(path) : spelling),
               error);
    if (is_included)
        TRY_MEMORY(file->includer = span_copy(compiled), error);
    file->is_cxx = span_is(span_next_field(&fields, '\t'), "c++");
    const struct span folder = span_next_field(&fields, '\t');
    TRY_MEMORY(
        names_add_printf(&file->flags, "-working-directory=%.*s", (int)folder.size, folder.data),
        error);
    while (fields.size)
        TRY_MEMORY(names_add(&file->flags, span_next_field(&fields, '\t')), error);

    TRY(source_read(&file->source, file->base.path, false, error));
    file->base.text = buffer_span(&file->source.text);
    for (size_t i = 0; i < file->source.lines.count; i++)
        TRY_MEMORY(vector_push(&file->base.line_starts, file->source.lines.items[i].offset), error);
    file->is_switched_in_place = file->is_cxx || is_included || includes_itself(file);
    const struct parsing parsing = c_file_parsing(file);
    TRY(syntax_parse(&file->syntax, &file->source, &parsing, error));
    *out = TAKE(file);
    return CULPRIT_OK;
}

void c_file_free(struct c_file *file)
{
    if (!file)
        return;
    syntax_release(&file->syntax);
    source_release(&file->source);
    names_release(&file->flags);
    free(file->spelling);
    free(file->includer);
    free(file->base.line_starts.items);
    free(file->base.path);
    free(file);
}
