#include "collect/process/stack.h"

#include "base/paths.h"
#include "collect/process/programs.h"
#include "collect/suite/words.h"

#include <unistd.h>

void symbolizer_init(struct symbolizer *symbolizer, const char *folder)
{
    *symbolizer = (struct symbolizer){.folder = folder};
    pthread_mutex_init(&symbolizer->lock, NULL);
}

void symbolizer_release(struct symbolizer *symbolizer)
{
    if (symbolizer->folder)
        pthread_mutex_destroy(&symbolizer->lock);
    name_set_release(&symbolizer->addresses);
    names_release(&symbolizer->places);
}

static bool is_of_system(struct span path)
{
    return span_starts_with(path, "/usr/lib") || span_starts_with(path, "/usr/include/") ||
           span_starts_with(path, "/lib/") || span_starts_with(path, "/lib64/");
}

static struct span without_parameters(struct span function)
{
    span_skip_suffix(&function, " const");
    for (size_t end = function.size, depth = 0; span_ends_with(function, ")") && end-- > 0;) {
        depth += function.data[end] == ')';
        if (function.data[end] == '(' && --depth == 0)
            return span_before(function, end);
    }
    return function;
}

/* `location` is like "/src/a.c:12 (discriminator 3)". */
static bool add_place(struct names *places, struct span function, struct span location)
{
    struct span path = location, line = span_of("");
    span_split_last(location, ':', &path, &line);
    line = span_next_field(&line, ' ');
    SCOPED_FREE char *given = span_copy(path);
    SCOPED_FREE char *real = given ? absolute_path(given) : NULL;
    if (!real)
        return false;
    if (!line.size || !is_one_of(line.data[0], "123456789") || is_of_system(span_of(real)) ||
        access(real, F_OK) != 0)
        return names_add(places, span_of(""));
    return names_add_printf(places, "%.*s at %s:%.*s", SPAN_ARGS(without_parameters(function)),
                            real, SPAN_ARGS(line));
}

/* Looks up all the new addresses that these frames have in one program or library. */
static culprit_status look_up(struct symbolizer *symbolizer, struct span module, struct span frames,
                              culprit_error *error)
{
    SCOPED_NAMES(words);
    TRY_MEMORY(add_words(&words, "addr2line", "-f", "-C", "-e"), error);
    TRY_MEMORY(names_add(&words, module), error);
    while (frames.size) {
        const struct span frame = span_next_field(&frames, '\n');
        struct span address = frame;
        if (!span_equal(span_next_field(&address, '\t'), module) ||
            name_set_find(&symbolizer->addresses, frame) != NAME_NOT_FOUND)
            continue;
        TRY_MEMORY(name_set_add(&symbolizer->addresses, frame) != NAME_NOT_FOUND, error);
        TRY_MEMORY(names_add(&words, address), error);
    }
    SCOPED_FREE char *path = path_join(symbolizer->folder, "frames");
    SCOPED_BUFFER(answers);
    TRY_MEMORY(path, error);
    /* A stack is only an aid, so there is no error if a script has removed the program. */
    int status;
    if (!is_of_system(module) && run_program(&status, &words, path, true, NULL) == CULPRIT_OK)
        TRY(read_whole_file(&answers, path, 16 * MIB, error));
    struct span rest = buffer_span(&answers);
    while (names_count(&symbolizer->places) < names_count(&symbolizer->addresses.names)) {
        const struct span function = span_next_field(&rest, '\n');
        TRY_MEMORY(add_place(&symbolizer->places, function, span_next_field(&rest, '\n')), error);
    }
    return CULPRIT_OK;
}

static culprit_status put_frames(struct buffer *out, struct symbolizer *symbolizer,
                                 struct span frames, culprit_error *error)
{
    SCOPED_NAME_SET(shown);
    size_t repeats = 0;
    for (struct span rest = frames; rest.size;) {
        const struct span frame = span_next_field(&rest, '\n');
        struct span module;
        if (!span_split(frame, '\t', &module, NULL))
            continue;
        if (name_set_find(&symbolizer->addresses, frame) == NAME_NOT_FOUND)
            TRY(look_up(symbolizer, module, frames, error));
        const uint32_t address = name_set_find(&symbolizer->addresses, frame);
        TRY_MEMORY(address < names_count(&symbolizer->places), error);
        const struct span place = names_span(&symbolizer->places, address);
        if (!place.size)
            continue;
        const size_t number = names_count(&shown.names);
        if (name_set_add(&shown, place) == number)
            buffer_printf(out, "#%zu %s\n", number, place.data);
        else
            repeats++;
    }
    if (repeats > 2)
        buffer_append_text(out, "(these calls recur)\n");
    return CULPRIT_OK;
}

culprit_status put_stack(struct buffer *out, struct symbolizer *symbolizer, struct span frames,
                         culprit_error *error)
{
    pthread_mutex_lock(&symbolizer->lock);
    const culprit_status status = put_frames(out, symbolizer, frames, error);
    pthread_mutex_unlock(&symbolizer->lock);
    return status;
}
