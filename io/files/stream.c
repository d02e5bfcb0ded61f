#include "io/files/stream.h"

#include "base/system.h"
#include "io/files/decoder.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

/* Reads start small, since most files are only glanced at. */
#define FIRST_READ (4 * KIB)
#define LATER_READS (128 * KIB)

/* Real matrices shrink some hundreds of times. */
#define EXPANSION_FREE (256 * MIB)
enum { EXPANSION_RATIO_MAX = 5000, DECODERS_MAX = 4 };

struct spooled_stream {
    struct stream stream;
    size_t block, used;
};

struct decoded_stream {
    struct stream stream;
    struct decoder *decoder;
    bool at_boundary; /* the stream below may end here */
};

static culprit_status pull_from_disk(struct stream *stream, char *bytes, size_t capacity,
                                     size_t *got, culprit_error *error)
{
    const ssize_t size = read_at(stream->descriptor, bytes, capacity, stream->pulled);
    if (size < 0)
        return fail_system(error, "read", stream->file->path);
    *got = (size_t)size;
    stream->ended = *got < capacity;
    return CULPRIT_OK;
}

static culprit_status pull_from_spool(struct stream *stream, char *bytes, size_t capacity,
                                      size_t *got, culprit_error *error)
{
    struct spooled_stream *self = (struct spooled_stream *)stream;
    *got = 0;
    if (self->block == stream->file->blocks.count)
        return CULPRIT_OK;
    const struct spool_block *block = &stream->file->blocks.items[self->block];
    SCOPED_WORKSPACE(workspace, stream->context);
    TRY_MEMORY(workspace, error);
    const void *source;
    TRY(spool_get(stream->file->spool, workspace, block, &source, error));
    *got = MIN(capacity, block->size - self->used);
    memcpy(bytes, (const char *)source + self->used, *got);
    self->used += *got;
    if (self->used == block->size) {
        self->block++;
        self->used = 0;
    }
    return CULPRIT_OK;
}

static culprit_status pull_decoded(struct stream *stream, char *bytes, size_t capacity, size_t *got,
                                   culprit_error *error)
{
    enum { LONGEST_CHARACTER = 4 };
    struct decoded_stream *self = (struct decoded_stream *)stream;
    for (*got = 0; !*got;) {
        struct span input;
        TRY(stream_peek(stream->below, LONGEST_CHARACTER, &input, error));
        if (!input.size && self->at_boundary)
            break;
        const size_t padding = self->at_boundary ? decoder_padding(self->decoder, input) : 0;
        if (padding) {
            stream_skip(stream->below, padding);
            continue;
        }
        struct exchange exchange = {.in = input, .out = bytes, .room = capacity};
        const char *problem = decoder_step(self->decoder, &exchange);
        stream_skip(stream->below, input.size - exchange.in.size);
        self->at_boundary = exchange.at_boundary;
        *got = capacity - exchange.room;
        const bool progressed = *got || exchange.in.size < input.size;
        const bool has_ended = !input.size && exchange.at_boundary;
        if (!problem && !progressed && !has_ended)
            problem = "it is cut short";
        if (problem)
            return fail_input(error, "%s: damaged %s near byte %" PRIu64 ": %s; get a fresh copy",
                              stream->file->path, decoder_name(self->decoder),
                              stream_offset(stream->below), problem);
    }
    return CULPRIT_OK;
}

static void release_decoded(struct stream *stream)
{
    decoder_free(((struct decoded_stream *)stream)->decoder);
}

/* Replaces the stream with one that decodes it. */
static culprit_status add_decoder(struct stream **stream, const struct codec *codec,
                                  culprit_error *error)
{
    SCOPED_FREE struct decoded_stream *decoded = allocate_zeroed(1, sizeof *decoded);
    TRY_MEMORY(decoded, error);
    decoded->decoder = decoder_new(codec);
    TRY_MEMORY(decoded->decoder, error);
    decoded->stream = (struct stream){.pull = pull_decoded,
                                      .release = release_decoded,
                                      .below = *stream,
                                      .context = (*stream)->context,
                                      .file = (*stream)->file,
                                      .descriptor = -1};
    *stream = &TAKE(decoded)->stream;
    return CULPRIT_OK;
}

static culprit_status add_decoders(struct stream **stream, culprit_error *error)
{
    for (unsigned decoders = 0;; decoders++) {
        struct span head;
        TRY(stream_peek(*stream, DECODER_MAGIC_BYTES, &head, error));
        const struct codec *codec = codec_find(head);
        if (!codec)
            return CULPRIT_OK;
        if (decoders == DECODERS_MAX)
            return fail_limit(error, "%s: compressed more than %d times over; unpack it first",
                              (*stream)->file->path, DECODERS_MAX);
        TRY(add_decoder(stream, codec, error));
    }
}

culprit_status stream_open(struct stream **out, culprit_context *context, const struct file *file,
                           culprit_error *error)
{
    SCOPED_STREAM(stream);
    stream = allocate_zeroed(1, sizeof(struct spooled_stream));
    TRY_MEMORY(stream, error);
    *stream = (struct stream){.pull = file->spool ? pull_from_spool : pull_from_disk,
                              .context = context,
                              .file = file,
                              .descriptor = -1};
    if (!file->spool) {
        SCOPED_FREE char *location = file_location(file);
        TRY_MEMORY(location, error);
        stream->descriptor = open(location, O_RDONLY | O_CLOEXEC);
        if (stream->descriptor < 0)
            return fail_system(error, "open", file->path);
    }
    TRY(add_decoders(&stream, error));
    struct span head;
    TRY(stream_peek(stream, 3, &head, error));
    if (span_starts_with(head, "\xef\xbb\xbf"))
        stream_skip(stream, 3);
    *out = TAKE(stream);
    return CULPRIT_OK;
}

void stream_free(struct stream *stream)
{
    if (!stream)
        return;
    if (stream->release)
        stream->release(stream);
    stream_free(stream->below);
    close_descriptor(&stream->descriptor);
    buffer_release(&stream->window);
    free(stream);
}

culprit_status stream_peek(struct stream *stream, size_t size, struct span *out,
                           culprit_error *error)
{
    struct buffer *window = &stream->window;
    while (window->size - stream->position < size && !stream->ended) {
        if (stream->position) {
            window->size -= stream->position;
            memmove(window->data, window->data + stream->position, window->size);
            stream->position = 0;
        }
        const size_t capacity = stream->pulled ? LATER_READS : FIRST_READ;
        char *end = buffer_reserve(window, capacity);
        TRY_MEMORY(end, error);
        size_t got;
        TRY(stream->pull(stream, end, capacity, &got, error));
        window->size += got;
        stream->pulled += got;
        stream->ended |= got == 0;
        if (stream->below)
            TRY(stream_check_expansion(stream, stream->pulled, error));
    }
    *out = stream_at_hand(stream);
    return CULPRIT_OK;
}

culprit_status stream_peek_through(struct stream *stream, const char *mark, size_t limit,
                                   struct span *out, culprit_error *error)
{
    const size_t size = strlen(mark);
    for (size_t searched = 0; searched < limit; searched = out->size - size + 1) {
        TRY(stream_peek(stream, searched + size, out, error));
        if (out->size < searched + size)
            break;
        const char *found = memmem(out->data + searched, out->size - searched, mark, size);
        if (found) {
            out->size = (size_t)(found - out->data) + size;
            return CULPRIT_OK;
        }
    }
    out->size = 0;
    return CULPRIT_OK;
}

culprit_status stream_next(struct stream *stream, struct span *out, culprit_error *error)
{
    TRY(stream_peek(stream, 1, out, error));
    stream_skip(stream, out->size);
    return CULPRIT_OK;
}

/* Looks in pieces, or a file with one kind of line ending would be searched to its end each time.
 */
static const char *find_line_end(struct span bytes)
{
    for (size_t at = 0; at < bytes.size; at += 4 * KIB) {
        const char *piece = bytes.data + at;
        const size_t size = MIN(bytes.size - at, 4 * KIB);
        const char *feed = memchr(piece, '\n', size);
        const char *carriage = memchr(piece, '\r', feed ? (size_t)(feed - piece) : size);
        if (carriage || feed)
            return carriage ? carriage : feed;
    }
    return NULL;
}

culprit_status stream_line(struct stream *stream, size_t limit, struct span *out,
                           culprit_error *error)
{
    /* Nearly every line is whole at hand, and ends in LF alone. */
    struct span bytes = stream_at_hand(stream);
    const char *end = find_line_end(span_before(bytes, MIN(bytes.size, limit)));
    if (end && *end == '\n') {
        *out = span_before(bytes, (size_t)(end - bytes.data));
        stream->line++;
        stream->line_ended_in_lone_cr = false;
        stream_skip(stream, out->size + 1);
        return CULPRIT_OK;
    }
    end = NULL;
    for (size_t searched = 0; !end && searched <= limit; searched = bytes.size) {
        TRY(stream_peek(stream, searched + 1, &bytes, error));
        if (bytes.size == searched)
            break;
        end = find_line_end(span_from(bytes, searched));
    }
    if (!bytes.size) {
        *out = (struct span){0};
        return CULPRIT_OK;
    }
    const size_t size = end ? (size_t)(end - bytes.data) : bytes.size;
    stream->line++;
    if (size > limit)
        return fail_limit(error, "%s:%" PRIu64 ": the line is longer than the limit of %zu bytes",
                          stream->file->path, stream->line, limit);
    TRY(stream_peek(stream, size + 2, &bytes, error));
    *out = span_before(bytes, size);
    struct span rest = span_from(bytes, size);
    const bool has_cr = span_skip_prefix(&rest, "\r"), has_lf = span_skip_prefix(&rest, "\n");
    stream->line_ended_in_lone_cr = has_cr && !has_lf;
    stream_skip(stream, size + has_cr + has_lf);
    return CULPRIT_OK;
}

culprit_status stream_filled_line(struct stream *stream, struct span *out, culprit_error *error)
{
    do {
        TRY(stream_line(stream, LINE_BYTES_MAX, out, error));
        *out = span_trim(*out);
    } while (out->data && !out->size);
    return CULPRIT_OK;
}

void stream_seek(struct stream *stream, uint64_t offset)
{
    stream->window.size = stream->position = 0;
    stream->pulled = offset;
    stream->ended = false;
}

static const struct stream *bottom_of(const struct stream *stream)
{
    while (stream->below)
        stream = stream->below;
    return stream;
}

void stream_report_progress(const struct stream *stream)
{
    job_report(bottom_of(stream)->pulled, stream->file->size);
}

culprit_status stream_check_expansion(const struct stream *stream, uint64_t expanded,
                                      culprit_error *error)
{
    if (expanded <= EXPANSION_FREE + EXPANSION_RATIO_MAX * stream_offset(bottom_of(stream)))
        return CULPRIT_OK;
    return fail_limit(error,
                      "%s: it expands past the limit of 256 MiB plus %d times its size; if you "
                      "trust it, unpack it first",
                      stream->file->path, EXPANSION_RATIO_MAX);
}

culprit_status stream_blame(const struct stream *stream, culprit_status status,
                            culprit_error *error)
{
    if (status != CULPRIT_OK)
        error_prefix(error, "%s:%" PRIu64, stream->file->path, stream->line);
    return status;
}

culprit_status stream_to_local_file(struct stream *stream, struct local_file *out,
                                    culprit_error *error)
{
    if (stream->descriptor >= 0) {
        *out = (struct local_file){.path = file_location(stream->file)};
        TRY_MEMORY(out->path, error);
        return CULPRIT_OK;
    }
    SCOPED(close_descriptor) int descriptor = -1;
    TRY(temporary_file(&descriptor, &out->path, error));
    out->is_temporary = true;
    for (;;) {
        struct span bytes;
        TRY(stream_next(stream, &bytes, error));
        if (!bytes.size)
            return CULPRIT_OK;
        if (!write_all(descriptor, bytes.data, bytes.size))
            return fail_system(error, "write", out->path);
    }
}

void local_file_release(struct local_file *file)
{
    if (file->is_temporary)
        unlink(file->path);
    free(file->path);
    *file = (struct local_file){0};
}
