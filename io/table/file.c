#include "io/table/file.h"

#include "base/system.h"
#include "io/table/aligned.h"
#include "io/table/sarif.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define HELD_BYTES_MAX (16 * MIB)
#define WRITE_BYTES_MIN (64 * KIB)
#define PIECE_BYTES_MIN (16 * KIB)

/* The name of an open descriptor counts too, even if that leads to a file. */
static bool is_pipe_or_device(const char *path)
{
    struct stat status;
    const bool names_descriptor =
        span_starts_with(span_of(path), "/dev/std") || span_starts_with(span_of(path), "/dev/fd/");
    return stat(path, &status) == 0 && (!S_ISREG(status.st_mode) || names_descriptor);
}

culprit_status table_file_open(struct table_file *file, const char *path, culprit_error *error)
{
    file->publication = PUBLICATION_INIT;
    if (strcmp(path, "-") == 0) {
        file->path = "the standard output";
        file->descriptor = STDOUT_FILENO;
        return CULPRIT_OK;
    }
    file->path = path;
    if (is_pipe_or_device(path)) {
        /* It cannot be replaced, so the publication only closes it. */
        file->publication.descriptor = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
        if (file->publication.descriptor < 0)
            return fail_system(error, "write", path);
    } else {
        TRY(publication_begin(&file->publication, path, error));
    }
    file->descriptor = file->publication.descriptor;
    return CULPRIT_OK;
}

void table_file_release(struct table_file *file)
{
    if (file->path)
        publication_release(&file->publication);
    for (size_t i = 0; i < file->pieces.count; i++)
        buffer_release(&file->pieces.items[i]);
    free(file->pieces.items);
    buffer_release(&file->pending);
}

static bool is_json(const struct table_file *file)
{
    return file->style.format == TABLE_JSON || file->style.format == TABLE_SARIF;
}

static culprit_status start(struct table_file *file, culprit_error *error)
{
    SCOPED_BUFFER(text);
    if (file->follows_another && file->has_rows)
        buffer_append_char(&text, '\n');
    if (file->style.format == TABLE_SARIF)
        sarif_format_start(&text);
    else if (!style_is_for_people(&file->style))
        table_format_header(&text, &file->style);
    file->has_started = true;
    return write_out(file->descriptor, file->path, &text, error);
}

static culprit_status write_pending(struct table_file *file, culprit_error *error)
{
    if (!file->has_started)
        TRY(start(file, error));
    for (size_t i = 0; i < file->pieces.count; i++) {
        TRY(write_out(file->descriptor, file->path, &file->pieces.items[i], error));
        buffer_release(&file->pieces.items[i]);
    }
    file->pieces.count = file->piece_bytes = 0;
    return write_out(file->descriptor, file->path, &file->pending, error);
}

/* Nobody sees a file before it is finished, and a stream that has begun cannot be taken back. */
static bool is_worth_writing(const struct table_file *file, size_t more)
{
    const bool can_be_withheld = !file->publication.partial_path && !file->has_started;
    return file->piece_bytes + file->pending.size + more >
           (can_be_withheld ? HELD_BYTES_MAX : WRITE_BYTES_MIN);
}

culprit_status table_file_append(struct table_file *file, struct buffer *text, culprit_error *error)
{
    TRY_MEMORY(!text->failed, error);
    if (!text->size)
        return CULPRIT_OK;
    /* Every JSON row starts with a comma, except that the first opens the array. */
    if (is_json(file) && !file->has_rows)
        text->data[0] = '[';
    file->has_rows = true;
    if (!style_is_for_people(&file->style) && is_worth_writing(file, text->size)) {
        TRY(write_pending(file, error));
        return write_out(file->descriptor, file->path, text, error);
    }
    if (file->pending.size && text->size >= PIECE_BYTES_MIN && !style_is_for_people(&file->style)) {
        TRY_MEMORY(vector_push(&file->pieces, file->pending), error);
        file->piece_bytes += file->pending.size;
        file->pending = (struct buffer){0};
    }
    if (file->pending.size) {
        buffer_append(&file->pending, text->data, text->size);
        text->size = 0;
    } else {
        const struct buffer empty = file->pending;
        file->pending = *text;
        *text = empty;
    }
    return CULPRIT_OK;
}

static culprit_status finish_for_people(struct table_file *file, culprit_error *error)
{
    TRY_MEMORY(!file->pending.failed, error);
    if (!file->has_rows && file->style.format == TABLE_PLAIN)
        return CULPRIT_OK;
    TRY(start(file, error));
    return table_write_aligned(file->descriptor, file->path, &file->style,
                               buffer_span(&file->pending), error);
}

static culprit_status finish_for_programs(struct table_file *file, culprit_error *error)
{
    if (is_json(file)) {
        buffer_append_text(&file->pending, file->has_rows ? "\n]" : "[]");
        if (file->style.format == TABLE_SARIF)
            sarif_format_end(&file->pending);
        buffer_append_char(&file->pending, '\n');
    }
    return write_pending(file, error);
}

culprit_status table_file_finish(struct table_file *file, culprit_error *error)
{
    TRY(style_is_for_people(&file->style) ? finish_for_people(file, error)
                                          : finish_for_programs(file, error));
    if (!file->publication.partial_path)
        return CULPRIT_OK;
    return publication_commit(&file->publication, error);
}
