#include "io/read/side_files.h"

#include "engine/spectrum/limits.h"
#include "io/read/failures.h"

static culprit_status check_text(const struct stream *stream, struct span line,
                                 culprit_error *error)
{
    if (line.size > NAME_BYTES_MAX || memchr(line.data, '\0', line.size))
        return fail_line(stream, error, "not a line of text of at most %zu bytes; save it as UTF-8",
                         NAME_BYTES_MAX);
    return CULPRIT_OK;
}

/* *out stays NULL if there is no such file. */
static culprit_status read_one_line(const struct reading *reading, const char *stem, char **out)
{
    culprit_error *error = reading->error;
    SCOPED_STREAM(stream);
    TRY(reading_open_beside(reading, stem, &stream));
    if (!stream)
        return CULPRIT_OK;
    struct span line;
    TRY(stream_filled_line(stream, &line, error));
    if (!line.data)
        return fail_input(error, "%s: it is empty; fill it in or remove it", stream->file->path);
    TRY(check_text(stream, line, error));
    free(*out);
    *out = span_copy(line);
    TRY_MEMORY(*out, error);
    TRY(stream_filled_line(stream, &line, error));
    return line.data ? fail_line(stream, error, "expected only one line; remove the rest")
                     : CULPRIT_OK;
}

static culprit_status read_source_lines(const struct reading *reading)
{
    SCOPED_FREE char *text = NULL;
    TRY(read_one_line(reading, "source_lines", &text));
    if (text && !span_to_number(span_of(text), &reading->spectrum->source_lines))
        return fail_input(reading->error, "%s:1: '%.40s' is not a whole number; write digits only",
                          origin_find_beside(reading->origin, "source_lines")->path, text);
    return CULPRIT_OK;
}

/* Names repeat in real spectra, and every component of a faulty name is faulty. */
static culprit_status mark_faults(const struct reading *reading, const struct name_set *names,
                                  const uint32_t *lines, const struct names *ids)
{
    culprit_spectrum *spectrum = reading->spectrum;
    const size_t count = names_count(&names->names);
    SCOPED_FREE uint32_t *first = allocate(count, sizeof *first);
    SCOPED_FREE uint32_t *next = allocate(spectrum->components, sizeof *next);
    TRY_MEMORY(first && next, reading->error);
    memset(first, 0xff, count * sizeof *first);
    for (uint32_t c = spectrum->components; c-- > 0;) {
        const uint32_t name = name_set_find(names, names_span(&spectrum->component_names, c));
        if (name != NAME_NOT_FOUND) {
            next[c] = first[name];
            first[name] = c;
        }
    }
    for (size_t i = 0; i < names_count(ids); i++) {
        const struct span name = names_span(&names->names, lines[i]);
        const struct span id = names_span(ids, i);
        /* A name that no component has is kept, so that it can be reported. */
        if (first[lines[i]] == NO_INDEX)
            TRY(faults_add(&spectrum->faults, NO_INDEX, name, id, reading->error));
        for (uint32_t c = first[lines[i]]; c != NO_INDEX; c = next[c])
            TRY(faults_add(&spectrum->faults, c, name, id, reading->error));
    }
    return CULPRIT_OK;
}

/* A fault may spell its file in any way that the coverage does. */
static struct span component_name_of(const struct reading *reading, struct span fault,
                                     struct buffer *spare)
{
    struct span path;
    if (!span_split_last(fault, ':', &path, NULL))
        return fault;
    const uint32_t alias = name_set_find(&reading->aliases.paths, path);
    if (alias == NAME_NOT_FOUND)
        return fault;
    spare->size = 0;
    buffer_append_text(spare, names_at(&reading->aliases.names, alias));
    buffer_append(spare, fault.data + path.size, fault.size - path.size);
    return buffer_span(spare);
}

static culprit_status read_faults(const struct reading *reading)
{
    culprit_error *error = reading->error;
    SCOPED_STREAM(stream);
    TRY(reading_open_beside(reading, "faults", &stream));
    if (!stream)
        return CULPRIT_OK;
    SCOPED_NAME_SET(names);
    SCOPED_NAMES(ids);
    SCOPED_BUFFER(spare);
    SCOPED_FREE VECTOR(uint32_t) lines = {0};
    for (;;) {
        struct span name, id = span_of("");
        TRY(stream_filled_line(stream, &name, error));
        if (!name.data)
            break;
        TRY(check_text(stream, name, error));
        if (lines.count == FAULT_PLACES_MAX)
            return fail_line(stream, error, "more than the limit of %u lines", FAULT_PLACES_MAX);
        span_split_last(name, '\t', &name, &id);
        name = component_name_of(reading, span_trim(name), &spare);
        TRY_MEMORY(!spare.failed, error);
        const uint32_t number = name_set_add(&names, name);
        TRY_MEMORY(number != NAME_NOT_FOUND, error);
        TRY_MEMORY(vector_push(&lines, number), error);
        TRY_MEMORY(names_add(&ids, span_trim(id)), error);
    }
    faults_release(&reading->spectrum->faults);
    return lines.count ? mark_faults(reading, &names, lines.items, &ids) : CULPRIT_OK;
}

/* A line for each component: its line number, a tab, its file, a tab and its function. */
static culprit_status read_locations(const struct reading *reading)
{
    culprit_error *error = reading->error;
    const culprit_spectrum *spectrum = reading->spectrum;
    SCOPED_STREAM(stream);
    if (!spectrum->locations.count)
        TRY(reading_open_beside(reading, "source_locations", &stream));
    while (stream) {
        struct span rest;
        uint64_t line;
        TRY(stream_filled_line(stream, &rest, error));
        const bool file_ended = !rest.data;
        const bool all_are_placed = spectrum->locations.count == spectrum->components;
        if (file_ended != all_are_placed)
            return fail_line(stream, error, "expected a line for each of the %u components",
                             spectrum->components);
        if (file_ended)
            break;
        TRY(check_text(stream, rest, error));
        if (!span_to_number(span_next_field(&rest, '\t'), &line) || line > UINT32_MAX)
            return fail_line(stream, error,
                             "expected a line number, a file and a function, with "
                             "tabs between them");
        const struct span file = span_next_field(&rest, '\t');
        const struct source_location where = {
            .file = file, .function = rest, .line = (uint32_t)line};
        TRY(builder_add_location(reading->builder, where, error));
    }
    return CULPRIT_OK;
}

static culprit_status read_failures(const struct reading *reading)
{
    SCOPED_STREAM(stream);
    TRY(reading_open_beside(reading, "failures", &stream));
    return stream ? failures_read(reading->spectrum, stream, reading->error) : CULPRIT_OK;
}

static culprit_status read_measurements(const struct reading *reading)
{
    culprit_error *error = reading->error;
    culprit_spectrum *spectrum = reading->spectrum;
    SCOPED_STREAM(stream);
    TRY(reading_open_beside(reading, "line_measurements", &stream));
    while (stream) {
        struct span line;
        TRY(stream_filled_line(stream, &line, error));
        if (!line.data)
            break;
        TRY(stream_blame(
            stream,
            measurements_parse_line(&spectrum->measurements, line, spectrum->components, error),
            error));
    }
    return CULPRIT_OK;
}

culprit_status side_files_read(const struct reading *reading)
{
    TRY(read_one_line(reading, "program_name", &reading->spectrum->program));
    TRY(read_one_line(reading, "criterion", &reading->spectrum->criterion));
    TRY(read_source_lines(reading));
    TRY(read_locations(reading));
    TRY(read_failures(reading));
    TRY(read_measurements(reading));
    return read_faults(reading);
}
