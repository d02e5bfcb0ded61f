#include "cli/flags_file.h"

#include "base/paths.h"
#include "collect/collect.h"

#include <unistd.h>

enum { FILE_BYTES_MAX = 1 << 20 };

/* Those of the command line go last, since the last one counts. */
static bool put_before(text_list *list, const text_list *earlier)
{
    if (!earlier->count)
        return true;
    if (!vector_reserve(list, list->count + earlier->count + 1))
        return false;
    memmove(list->items + earlier->count, list->items, list->count * sizeof *list->items);
    memcpy(list->items, earlier->items, earlier->count * sizeof *list->items);
    list->count += earlier->count;
    list->items[list->count] = NULL;
    return true;
}

static culprit_status merge(struct arguments *arguments, const struct arguments *file,
                            culprit_error *error)
{
    if (operands_before_separator(file))
        return fail_input(error,
                          "unexpected '%s'; write flags alone, and then -- before a test command",
                          file->inputs.items[0]);
    for (enum option option = OPTION_END + 1; option < OPTIONS; option++) {
        const bool adds_up = option_specs[option].kind == VALUE_TEXTS && option != OPTION_FORMULA &&
                             option != OPTION_CRITERION;
        const bool is_overruled = option == OPTION_JOBS && option_given(arguments, OPTION_THREADS);
        if ((option_given(arguments, option) && !adds_up) || is_overruled)
            continue;
        arguments->numbers[option] = file->numbers[option];
        TRY_MEMORY(put_before(&arguments->texts[option], &file->texts[option]), error);
    }
    if (arguments->has_separator || !file->has_separator)
        return CULPRIT_OK;
    const text_list operands = arguments->inputs;
    arguments->has_separator = true;
    arguments->before_separator = operands.count;
    arguments->inputs = (text_list){0};
    const bool added =
        put_before(&arguments->inputs, &file->inputs) && put_before(&arguments->inputs, &operands);
    free(operands.items);
    TRY_MEMORY(added, error);
    return CULPRIT_OK;
}

static culprit_status read_words(struct names *words, const char *path, culprit_error *error)
{
    SCOPED_BUFFER(text);
    TRY(read_whole_file(&text, path, FILE_BYTES_MAX, error));
    struct span rest = buffer_span(&text);
    span_skip_prefix(&rest, "\xef\xbb\xbf");
    for (size_t number = 1; rest.size; number++) {
        size_t size = 0;
        while (size < rest.size && !is_one_of(rest.data[size], "\r\n"))
            size++;
        struct span line = span_trim(span_before(rest, size));
        rest = span_from(rest, size);
        if (!span_skip_prefix(&rest, "\r\n"))
            rest = span_from(rest, MIN(rest.size, 1));
        if (span_ends_with(line, " \\"))
            line.size--;
        if (collect_split_words(words, line, error) != CULPRIT_OK) {
            error_prefix(error, "%s:%zu", path, number);
            return CULPRIT_BAD_INPUT;
        }
    }
    return CULPRIT_OK;
}

culprit_status take_flags_file(struct arguments *arguments, const enum option *allowed,
                               culprit_error *error)
{
    const char *folder = operands_before_separator(arguments) ? arguments->inputs.items[0] : NULL;
    SCOPED_FREE char *path =
        folder ? path_join(folder, FLAGS_FILE) : span_copy(span_of(FLAGS_FILE));
    TRY_MEMORY(path, error);
    if (access(path, F_OK) != 0)
        return CULPRIT_OK;
    struct names *words = &arguments->file_words;
    TRY(read_words(words, path, error));
    SCOPED_FREE char **vector = allocate(names_count(words), sizeof *vector);
    TRY_MEMORY(vector, error);
    for (size_t i = 0; i < names_count(words); i++)
        vector[i] = (char *)names_at(words, i);

    SCOPED(arguments_release) struct arguments file = {0};
    if (arguments_parse(&file, allowed, (int)names_count(words), vector, error) == CULPRIT_OK &&
        merge(arguments, &file, error) == CULPRIT_OK)
        return CULPRIT_OK;
    error_prefix(error, "%s", path);
    return error->status = CULPRIT_BAD_INPUT;
}
