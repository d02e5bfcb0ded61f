/* The fault is often on the failure's stack, or shortly before a line that is. */
#include "engine/evidence/features.h"

/* A line this far before a frame counts half as much as the frame's own. */
#define HALVING_LINES 10.0

static double nearness(const struct candidate *place, const struct frame *frame)
{
    if (frame->file != place->file || frame->line < place->line)
        return 0;
    return 1 / (1.0 + frame->depth) / (1 + (frame->line - place->line) / HALVING_LINES);
}

/* NULL if no frame follows it in its file. */
static const struct frame *nearest_frame(const struct candidate *place,
                                         const struct failure *failure)
{
    const struct frame *nearest = NULL;
    double most = 0;
    for (size_t i = 0; i < failure->frames.count; i++) {
        const double near = nearness(place, &failure->frames.items[i]);
        if (near > most) {
            most = near;
            nearest = &failure->frames.items[i];
        }
    }
    return nearest;
}

static bool measure(float *values, const struct candidates *candidates)
{
    for (size_t f = 0; f < candidates->failure_count; f++) {
        const struct failure *failure = &candidates->failures[f];
        for (size_t i = 0; failure->frames.count && i < candidates->components.count; i++) {
            const struct frame *frame = nearest_frame(&candidates->places[i], failure);
            if (frame)
                values[i] += (float)(nearness(&candidates->places[i], frame) /
                                     (double)candidates->failure_count);
        }
    }
    return true;
}

static void explain(struct buffer *out, const struct candidates *candidates, size_t index)
{
    const struct candidate *place = &candidates->places[index];
    const struct frame *best = NULL;
    for (size_t f = 0; f < candidates->failure_count; f++) {
        const struct frame *frame = nearest_frame(place, &candidates->failures[f]);
        if (frame && (!best || nearness(place, frame) > nearness(place, best)))
            best = frame;
    }
    if (!best)
        return;
    const uint32_t lines = best->line - place->line;
    if (lines)
        buffer_printf(out, "%u line%s before %s", lines, plural(lines),
                      best->depth ? "a " : "the ");
    buffer_append_text(out, best->depth ? "frame of the stack" : "top frame of the stack");
}

const struct feature feature_stack = {
    .name = "stack",
    .meaning = "it is a frame of a failure's stack, or shortly before one",
    .measure = measure,
    .explain = explain,
};
