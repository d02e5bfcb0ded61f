#include "engine/evidence/candidates.h"

#include "engine/evidence/frames.h"

void candidates_release(struct candidates *candidates)
{
    free(candidates->components.items);
    free(candidates->places);
    name_set_release(&candidates->files);
    name_set_release(&candidates->functions);
    names_release(&candidates->texts);
    for (size_t i = 0; i < candidates->failure_count; i++)
        free(candidates->failures[i].frames.items);
    *candidates = (struct candidates){0};
}

static int compare_components(const void *a, const void *b)
{
    return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

uint32_t candidate_of(const struct candidates *candidates, uint32_t component)
{
    const uint32_t *all = candidates->components.items;
    const uint32_t *found = all ? bsearch(&component, all, candidates->components.count,
                                          sizeof *all, compare_components)
                                : NULL;
    return found ? (uint32_t)(found - all) : NO_INDEX;
}

static culprit_status locate_all(struct candidates *candidates, culprit_error *error)
{
    SCOPED_BUFFER(spare);
    candidates->places = allocate(candidates->components.count, sizeof *candidates->places);
    TRY_MEMORY(candidates->places, error);
    struct candidate place = {0};
    for (size_t i = 0; i < candidates->components.count; i++) {
        const struct source_location where =
            spectrum_locate(candidates->spectrum, candidates->components.items[i], &spare);
        place.file = name_set_add_after(&candidates->files, place.file - 1, where.file);
        place.function =
            name_set_add_after(&candidates->functions, place.function - 1, where.function);
        place.line = where.line;
        TRY_MEMORY(place.file != NAME_NOT_FOUND && place.function != NAME_NOT_FOUND, error);
        candidates->places[i] = place;
    }
    TRY_MEMORY(!spare.failed, error);
    return CULPRIT_OK;
}

/* A stack overflow has thousands, and those far down weigh nothing. */
enum { FRAMES_MAX = 256 };

static void reverse_depths(struct frame *frames, size_t count)
{
    for (size_t i = 0; i < count; i++)
        frames[i].depth = (uint32_t)(count - 1 - i);
}

static culprit_status add_failure(struct candidates *candidates, struct span test, struct span text,
                                  culprit_error *error)
{
    struct failure *failure = &candidates->failures[candidates->failure_count++];
    failure->test = test;
    SCOPED_BUFFER(spare);
    uint32_t depth = 0;
    while (text.size && failure->frames.count < FRAMES_MAX) {
        const struct span line = span_next_field(&text, '\n');
        const struct stack_line read = read_stack_line(line, &spare);
        if (read.begins_stack)
            depth = 0;
        const struct frame frame = {
            .file = read.line ? find_frame_file(&candidates->files.names, read.file) : NO_INDEX,
            .line = read.line,
            .depth = depth,
        };
        if (frame.file == NO_INDEX)
            continue;
        TRY_MEMORY(vector_push(&failure->frames, frame), error);
        depth++;
        if (read.is_outermost_first)
            reverse_depths(failure->frames.items + failure->frames.count - depth, depth);
    }
    TRY_MEMORY(!spare.failed, error);
    return CULPRIT_OK;
}

/* Without messages, the names of the failing tests are still evidence. */
static culprit_status add_failures(struct candidates *candidates, culprit_error *error)
{
    const culprit_spectrum *spectrum = candidates->spectrum;
    const struct names *messages = &spectrum->failures, *tests = &spectrum->test_names;
    for (size_t i = 0; i < MIN(names_count(messages) / 2, FAILURES_WEIGHED_MAX); i++)
        TRY(add_failure(candidates, names_span(messages, 2 * i), names_span(messages, 2 * i + 1),
                        error));
    for (size_t test = 0; !names_count(messages) && test < names_count(tests); test++)
        if (spectrum->test_failed.items[test] && candidates->failure_count < FAILURES_WEIGHED_MAX)
            TRY(add_failure(candidates, names_span(tests, test), span_of(""), error));
    return CULPRIT_OK;
}

culprit_status candidates_find(struct candidates *candidates, const culprit_counts *counts,
                               const struct source_reader *sources, culprit_error *error)
{
    const struct classes *classes = &counts->classes;
    candidates->spectrum = counts->spectrum;
    for (size_t run = 0; run < classes->runs; run++)
        if (counts->ef[classes->run_classes[run]] > 0)
            for (uint32_t c = classes->run_starts[run]; c < classes->run_starts[run + 1]; c++)
                TRY_MEMORY(vector_push(&candidates->components, c), error);
    TRY(locate_all(candidates, error));
    if (sources && sources->read)
        TRY(sources->read(sources->data, &candidates->texts, candidates->spectrum,
                          candidates->components.items, candidates->components.count, error));
    return add_failures(candidates, error);
}
