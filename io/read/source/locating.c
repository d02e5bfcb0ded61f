#include "io/read/source/locating.h"

#include "io/files/sources.h"
#include "io/read/source/outline.h"

struct locator {
    struct sources sources;
    VECTOR(struct outline) outlines; /* of each of their files */
    culprit_error *error;
};

static void locator_release(struct locator *locator)
{
    for (size_t i = 0; i < locator->outlines.count; i++)
        outline_release(&locator->outlines.items[i]);
    free(locator->outlines.items);
    sources_release(&locator->sources);
}

/* *out is NULL if the line is in no source that was found. */
static culprit_status look_up(const struct outlined_line **out, uint32_t *file,
                              struct locator *locator, struct source_location where)
{
    *file = sources_add(&locator->sources, where.file);
    TRY_MEMORY(*file != NAME_NOT_FOUND, locator->error);
    if (*file == locator->outlines.count) {
        const struct buffer *text = &locator->sources.files.items[*file].text;
        TRY_MEMORY(vector_push(&locator->outlines, (struct outline){0}), locator->error);
        TRY_MEMORY(!text->data || outline_make(&locator->outlines.items[*file], buffer_span(text),
                                               span_ends_with(where.file, ".py")),
                   locator->error);
    }
    const struct outline *outline = &locator->outlines.items[*file];
    const bool is_there = where.line && where.line <= outline->lines.count;
    *out = is_there ? &outline->lines.items[where.line - 1] : NULL;
    return CULPRIT_OK;
}

static bool has_functions(const culprit_spectrum *spectrum)
{
    SCOPED_BUFFER(spare);
    for (size_t c = 0; c < spectrum->components; c++)
        if (spectrum_locate(spectrum, c, &spare).function.size)
            return true;
    return false;
}

static uint32_t add_if_any(struct name_set *names, struct span name, bool *failed)
{
    const uint32_t number = name.size ? name_set_add(names, name) : NO_INDEX;
    *failed |= name.size && number == NAME_NOT_FOUND;
    return number;
}

static culprit_status find_functions(culprit_spectrum *spectrum, struct locator *locator)
{
    SCOPED_BUFFER(spare);
    SCOPED_NAME_SET(names);
    SCOPED_FREE struct location *locations = allocate(spectrum->components, sizeof *locations);
    bool failed = !locations;
    for (size_t c = 0; !failed && c < spectrum->components; c++) {
        struct source_location where = spectrum_locate(spectrum, c, &spare);
        const struct outlined_line *line;
        uint32_t file;
        TRY(look_up(&line, &file, locator, where));
        if (line && line->function != NO_FUNCTION)
            where.function =
                names_span(&locator->outlines.items[file].functions.names, line->function);
        locations[c].file = add_if_any(&names, where.file, &failed);
        locations[c].function = add_if_any(&names, where.function, &failed);
        locations[c].line = where.line;
    }
    TRY_MEMORY(!failed && !spare.failed, locator->error);
    if (!locator->sources.bytes)
        return CULPRIT_OK;
    free(spectrum->locations.items);
    spectrum->locations.items = TAKE(locations);
    spectrum->locations.count = spectrum->locations.capacity = spectrum->components;
    names_clear(&spectrum->location_names);
    TRY_MEMORY(names_add_all(&spectrum->location_names, &names.names), locator->error);
    return CULPRIT_OK;
}

static bool is_same_or_below(struct span file, struct span tail)
{
    const size_t extra = file.size - MIN(file.size, tail.size);
    return span_equal(span_from(file, extra), tail) && (!extra || file.data[extra - 1] == '/');
}

static culprit_status place_in_statement(culprit_spectrum *spectrum, struct locator *locator,
                                         size_t entry)
{
    struct faults *faults = &spectrum->faults;
    SCOPED_FREE char *name = span_copy(names_span(&faults->names, entry));
    SCOPED_FREE char *id = span_copy(names_span(&faults->ids, entry));
    SCOPED_BUFFER(spare);
    SCOPED_BUFFER(spare_of_fault);
    TRY_MEMORY(name && id, locator->error);
    const struct source_location fault = locate_by_name(span_of(name), &spare_of_fault);
    for (uint32_t c = 0; fault.file.size && c < spectrum->components; c++) {
        struct source_location where = spectrum_locate(spectrum, c, &spare);
        if (!is_same_or_below(where.file, fault.file))
            continue;
        const struct outlined_line *own, *faulty;
        uint32_t file;
        TRY(look_up(&own, &file, locator, where));
        where.line = fault.line;
        TRY(look_up(&faulty, &file, locator, where));
        if (own && faulty && own->statement == faulty->statement)
            TRY(faults_add(faults, c, span_of(name), span_of(id), locator->error));
    }
    return CULPRIT_OK;
}

culprit_status locate_in_sources(culprit_spectrum *spectrum, const char *root, culprit_error *error)
{
    SCOPED(locator_release) struct locator locator = {.error = error};
    TRY(sources_open(&locator.sources, root, spectrum->name, error));
    if (!has_functions(spectrum))
        TRY(find_functions(spectrum, &locator));
    for (size_t i = 0, given = spectrum->faults.components.count; i < given; i++)
        if (spectrum->faults.components.items[i] == NO_INDEX)
            TRY(place_in_statement(spectrum, &locator, i));
    return faults_index(&spectrum->faults, error);
}
