/* The components that a failing test ran, with all that is known of them and of the failures. Only
 * these can be the fault, so evidence is weighed for them alone. */
#pragma once

#include "engine/rank/counts.h"

/* The engine opens no files, so its caller reads the sources. */
struct source_reader {
    /* Adds the text of each component's line, or none at all if no source was found. */
    culprit_status (*read)(void *data, struct names *texts, const culprit_spectrum *spectrum,
                           const uint32_t *components, size_t count, culprit_error *error);
    void *data;
};

struct candidate {
    uint32_t file, function; /* among the candidates' own; their names may be empty */
    uint32_t line;
};

/* A frame of a stack that is in one of the candidates' files. */
struct frame {
    uint32_t file, line;
    uint32_t depth; /* among such frames, from the innermost */
};

struct failure {
    struct span test;
    VECTOR(struct frame) frames;
};

/* Evidence is a mean over the failures, which more than these would hardly change. */
enum { FAILURES_WEIGHED_MAX = 20 };

struct candidates {
    const culprit_spectrum *spectrum;
    VECTOR(uint32_t) components; /* in order */
    struct candidate *places;    /* of each */
    struct name_set files, functions;
    struct names texts; /* of each one's line; or none */
    struct failure failures[FAILURES_WEIGHED_MAX];
    size_t failure_count;
};

/* `sources` may be NULL. */
MUST_CHECK culprit_status candidates_find(struct candidates *candidates,
                                          const culprit_counts *counts,
                                          const struct source_reader *sources,
                                          culprit_error *error);
void candidates_release(struct candidates *candidates);

/* The position of a component among them, or NO_INDEX. */
uint32_t candidate_of(const struct candidates *candidates, uint32_t component);

static inline struct span candidate_text(const struct candidates *candidates, size_t index)
{
    return names_count(&candidates->texts) ? names_span(&candidates->texts, index) : span_of("");
}
