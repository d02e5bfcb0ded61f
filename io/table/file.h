/* Where a table's text goes: a file, a device or the standard output. */
#pragma once

#include "io/files/publish.h"
#include "io/table/text.h"

struct table_file {
    struct table_style style; /* the caller's to fill */
    bool follows_another;     /* so a blank line goes before any rows */

    const char *path; /* NULL until it is open */
    struct publication publication;
    int descriptor;
    bool has_rows, has_started;

    /* The text that waits. Long pieces stay as they came, since a copy would need fresh memory. */
    VECTOR(struct buffer) pieces;
    size_t piece_bytes;
    struct buffer pending; /* it follows those */
};

/* "-" is the standard output. A file is replaced only by table_file_finish(). */
MUST_CHECK culprit_status table_file_open(struct table_file *file, const char *path,
                                          culprit_error *error);

/* Takes formatted rows, and empties `text`. Output is held back up to a point, so that most
 * failures leave none. */
MUST_CHECK culprit_status table_file_append(struct table_file *file, struct buffer *text,
                                            culprit_error *error);
MUST_CHECK culprit_status table_file_finish(struct table_file *file, culprit_error *error);
void table_file_release(struct table_file *file);
