/* A sink takes a study's rows to wherever its caller wants them: into a culprit_table, to a
 * callback, into text, or to all three.
 *
 * Rows come in pieces, usually one for each version. Any thread may fill and format a piece of its
 * own, so that the thread which takes them in order only has to copy bytes. */
#pragma once

#include "io/files/repository.h"
#include "io/table/file.h"
#include "io/table/table.h"

/* As a public call has them. */
struct destination {
    culprit_table **table;
    const culprit_output *output;
};

struct sink {
    struct schema schema;
    culprit_table **table;
    culprit_output output;
    bool is_muted; /* it formats pieces for another process, and writes nothing itself */
    struct table_file file;
    struct repository *repository; /* for SARIF */
    struct rows kept;              /* for `table` */
};

/* Checks the options, and opens nothing yet. Only a ranking may be written as SARIF. */
MUST_CHECK culprit_status sink_init(struct sink *sink, struct destination destination,
                                    bool is_ranking, culprit_error *error);

/* The sink must stay where it is from here on. */
MUST_CHECK culprit_status sink_open(struct sink *sink, struct schema schema, culprit_error *error);

/* Leaves a column out of the text, unless the caller has named it. Its cells are still given. */
void sink_hide(struct sink *sink, const char *column);

static inline enum table_format sink_format(const struct sink *sink)
{
    return sink->file.style.format;
}

static inline bool sink_is_for_people(const struct sink *sink)
{
    return style_is_for_people(&sink->file.style);
}

/* Whether anyone reads the cells themselves, and so also the hidden ones. */
static inline bool sink_wants_cells(const struct sink *sink)
{
    const bool sends_cells = sink->is_muted && !sink->output.path;
    return sink->table || sink->output.on_rows || sends_cells || sink_format(sink) == TABLE_SARIF;
}

struct piece {
    const struct sink *sink;
    struct rows rows;
    size_t formatted; /* of those rows */
    struct buffer text;
};

static inline struct piece piece_for(const struct sink *sink)
{
    return (struct piece){.sink = sink, .rows.schema = &sink->schema};
}

/* Formats the rows so far, and drops them if only their text is wanted. */
void piece_format(struct piece *piece);

/* For after each row of a long piece, so that cells are formatted while they are in the cache. */
static inline void piece_format_if_full(struct piece *piece)
{
    enum { ROWS_PER_BATCH = 256 };
    if (piece->rows.cells.count >= (piece->formatted + ROWS_PER_BATCH) * piece->rows.schema->count)
        piece_format(piece);
}

/* As bytes for another process. Unpacking fails if its sink wants what the other did not keep. */
void piece_pack(struct buffer *out, struct piece *piece);
MUST_CHECK culprit_status piece_unpack(struct piece *piece, struct span packed,
                                       culprit_error *error);

void piece_release(struct piece *piece);

#define SCOPED_PIECE(name, sink) SCOPED(piece_release) struct piece name = piece_for(sink)

/* Empties the piece. One that is all zeros has no rows. */
MUST_CHECK culprit_status sink_take(struct sink *sink, struct piece *piece, culprit_error *error);

/* Reports that the job is done, writes what is left, and hands over the table. */
MUST_CHECK culprit_status sink_finish(struct sink *sink, culprit_error *error);
void sink_release(struct sink *sink);

/* All of the above, for a table that one function fills. */
struct listing {
    const struct column *columns;
    size_t column_count;
    void (*put_rows)(struct rows *rows, const void *subject);
};

MUST_CHECK culprit_status write_listing(struct destination destination,
                                        const struct listing *listing, const void *subject,
                                        culprit_error *error);

#define SCOPED_SINK(name) SCOPED(sink_release) struct sink name = {0}
