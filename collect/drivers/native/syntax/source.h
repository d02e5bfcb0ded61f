/* C or C++ text, raw or preprocessed, and which file and line each part of it came from. */
#pragma once

#include "collect/suite/words.h"

#define SOURCE_BYTES_MAX (512 * MIB)
#define NO_FILE NAME_NOT_FOUND

struct source_line {
    uint32_t offset;
    uint32_t file; /* NO_FILE in a system header, or in code that culprit wrote */
    uint32_t number;
    bool follows_pragma;
};

struct source {
    struct buffer text;
    char *code; /* the text with spaces for its comments and directives */
    VECTOR(struct source_line) lines;
    struct name_set files; /* absolute paths */
};

/* Line markers are followed only if `is_preprocessed`. A relative path in one starts from the
 * working folder. */
MUST_CHECK culprit_status source_read(struct source *source, const char *path, bool is_preprocessed,
                                      culprit_error *error);
void source_release(struct source *source);

const struct source_line *source_line_at(const struct source *source, uint32_t offset);

/* Where the code before an offset ends, and where the code from it on starts. */
uint32_t source_skip_back(const struct source *source, uint32_t offset);
uint32_t source_skip(const struct source *source, uint32_t offset);

/* The end of the literal that starts there, or else of that one character. */
uint32_t source_end_of_token(const struct source *source, uint32_t offset);

/* GNU C's __label__ declarations must come first in their block. This is where any end. */
uint32_t source_skip_local_labels(const struct source *source, uint32_t offset);

/* Whether any of some directives, which spaces separate, is in a stretch. */
bool source_has_directive(const struct source *source, uint32_t start, uint32_t end,
                          const char *names);

static inline struct span source_span(const struct source *source, uint32_t start, uint32_t end)
{
    return (struct span){source->text.data + start, end - start};
}

/* As a C string literal, with its quotes. */
void put_c_string(struct buffer *out, struct span text);
