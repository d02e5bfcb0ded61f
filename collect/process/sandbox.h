/* A private copy of the tests' folder, which is put back as it was after each test.
 *
 * Copying the folder for every test would cost far more than most tests do. So it is copied once,
 * and inotify watches each folder of the copy. Before the next test, only the entries that were
 * written, created or removed are made again from the originals; after a test that wrote nothing,
 * that costs one read. If the events cannot be trusted, because the queue overflowed or one of its
 * own folders was moved, everything is copied again. None of this needs privileges or namespaces.
 *
 * Hidden folders, object files and whatever is past the limits below are linked instead of copied.
 * So are the neighbours of the folder and of its nearest parents, which keeps paths like ../../data
 * working. A path that a test names is copied even so, since it is the likeliest to be written. A
 * write through a link cannot be undone, but it is reported (write_watch.h). */
#pragma once

#include "collect/process/named_paths.h"
#include "collect/process/write_watch.h"

#define SANDBOX_BYTES_MAX (64 * MIB)
#define SANDBOX_NAMED_BYTES_MAX GIB /* more, for the files that tests name */
enum { SANDBOX_FILES_MAX = 20000, SANDBOX_NEIGHBOURS_MAX = 256, SANDBOX_OUTER_LEVELS = 3 };

struct sandbox {
    char *outermost;
    char *root;   /* stands for the original's parent */
    char *folder; /* the copy */
    char *original, *parent;
    char *temporary; /* for $TMPDIR */

    int changes; /* an inotify descriptor, or -1 if every test is followed by a full copy */
    bool is_known_unwritten; /* by the last test */
    struct names watched;    /* by watch descriptor - 1 */
    uint64_t bytes_left, files_left, named_bytes_left;
    unsigned jobs; /* how many sandboxes may share $TMPDIR */

    struct named_paths named;
    bool copies_all; /* as if the tests named every file */
    struct write_watch real_files;
    bool sees_followed_links;
};

/* `place` must not exist yet. */
MUST_CHECK culprit_status sandbox_init(struct sandbox *sandbox, struct session *session,
                                       const char *place, const struct suite *suite,
                                       culprit_error *error);
MUST_CHECK culprit_status sandbox_restore(struct sandbox *sandbox, culprit_error *error);

/* Moves it to `place`, after waiting for any other sandbox to leave there. A test that prints its
 * own folder can then do so alike on every worker. Move it back before any other use. */
MUST_CHECK culprit_status sandbox_move(struct sandbox *sandbox, const char *place,
                                       culprit_error *error);
MUST_CHECK culprit_status sandbox_move_back(struct sandbox *sandbox, const char *place,
                                            culprit_error *error);

/* Whether the last test may have written to the copy. */
bool sandbox_was_written(struct sandbox *sandbox);

/* Also reports the real files that tests changed. */
void sandbox_release(struct sandbox *sandbox);
