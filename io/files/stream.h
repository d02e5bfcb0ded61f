/* A file's contents, front to back. Compression, UTF-16 and a byte-order mark are undone. */
#pragma once

#include "io/files/tree.h"

/* The longest line, except in a matrix, where the width sets it. */
#define LINE_BYTES_MAX (16 * MIB)

struct stream {
    /* Yields up to `capacity` bytes; none means the end. */
    culprit_status (*pull)(struct stream *stream, char *bytes, size_t capacity, size_t *got,
                           culprit_error *error);
    void (*release)(struct stream *stream);
    struct stream *below; /* what a decoder reads, and owns */

    culprit_context *context;
    const struct file *file;
    int descriptor; /* -1 unless these are the very bytes of a file on disk */

    struct buffer window;
    size_t position;
    uint64_t pulled;
    bool ended;
    uint64_t line; /* the number of the line last returned */
    bool line_ended_in_lone_cr;
};

MUST_CHECK culprit_status stream_open(struct stream **out, culprit_context *context,
                                      const struct file *file, culprit_error *error);
void stream_free(struct stream *stream);
DEFINE_DROP(stream, struct stream)

#define SCOPED_STREAM(name) SCOPED(stream_drop) struct stream *name = NULL /* NOLINT */

/* Spans from a stream last until the next call on it. */

/* Shows at least `size` bytes, or all that are left, without consuming them. */
MUST_CHECK culprit_status stream_peek(struct stream *stream, size_t size, struct span *out,
                                      culprit_error *error);

static inline void stream_skip(struct stream *stream, size_t size)
{
    stream->position += size;
}

/* Shows the bytes up to the end of the next `mark`, or none if that is not within `limit`. */
MUST_CHECK culprit_status stream_peek_through(struct stream *stream, const char *mark, size_t limit,
                                              struct span *out, culprit_error *error);

/* The bytes that can be had without reading. */
static inline struct span stream_at_hand(const struct stream *stream)
{
    return span_from(buffer_span(&stream->window), stream->position);
}

/* Consumes the next bytes. There are none only at the end. */
MUST_CHECK culprit_status stream_next(struct stream *stream, struct span *out,
                                      culprit_error *error);

/* Consumes a line, ended by LF, CRLF, CR or the end of the file. At the end, out->data is NULL. */
MUST_CHECK culprit_status stream_line(struct stream *stream, size_t limit, struct span *out,
                                      culprit_error *error);

/* Likewise, but trims white space and passes over blank lines. */
MUST_CHECK culprit_status stream_filled_line(struct stream *stream, struct span *out,
                                             culprit_error *error);

static inline uint64_t stream_offset(const struct stream *stream)
{
    return stream->pulled - (stream->window.size - stream->position);
}

/* Only for a stream with a descriptor. */
void stream_seek(struct stream *stream, uint64_t offset);

/* Tells how far through its file the stream is. */
void stream_report_progress(const struct stream *stream);

/* Refuses `expanded` bytes if they are out of all proportion to what the stream has read. */
MUST_CHECK culprit_status stream_check_expansion(const struct stream *stream, uint64_t expanded,
                                                 culprit_error *error);

/* Passes on a status, with the stream's file and line put before its message. */
culprit_status stream_blame(const struct stream *stream, culprit_status status,
                            culprit_error *error);

#define fail_line(stream, error, ...) \
    (stream_blame(stream, fail_input(error, __VA_ARGS__), error), CULPRIT_BAD_INPUT)

/* A path for libraries that cannot read a stream: the file's own, or a temporary copy's. */
struct local_file {
    char *path;
    bool is_temporary;
};

MUST_CHECK culprit_status stream_to_local_file(struct stream *stream, struct local_file *out,
                                               culprit_error *error);
void local_file_release(struct local_file *file);
