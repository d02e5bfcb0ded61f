/* Keeps a copy of a folder up to date, beside whatever builds have added to that copy.
 *
 * A manifest has the size and times of each file and of its copy, so unchanged files are not read.
 * A file's first copy keeps its date, or autotools would generate everything again. A later one is
 * dated now, so that it is compiled even if the user has gone back to an older version. */
#pragma once

#include "collect/process/session.h"

#include <sys/stat.h>

#define MIRROR_BYTES_MAX (32 * GIB)
enum { MIRROR_FILES_MAX = 1000000 };

enum treatment {
    TREAT_AS_SOURCE,
    /* It may be what a build made, without probes, or else be a library that came with the project.
     * So it is copied with a date long past, and never replaces what a build has made of it. */
    TREAT_AS_PRODUCT,
    TREAT_AS_ABSENT,
};

typedef enum treatment treatment_function(const char *path, const struct stat *status);

struct mirroring {
    const char *from, *to, *manifest; /* absolute */
    const char *avoided;              /* a folder that is never copied */
    treatment_function *treatment_of;
    struct session *session;
};

struct mirror_changes {
    bool has_other_files; /* one was added or removed, or a library has changed */
    bool has_other_rules; /* a Makefile has changed */
};

/* Appends to `paths` the relative ones of all that the copy has from the folder. */
MUST_CHECK culprit_status mirror_folder(struct mirror_changes *changes, struct names *paths,
                                        const struct mirroring *mirroring, culprit_error *error);

/* Ninja takes a date of 0 to mean that a file is missing. */
enum { LONG_AGO = 1 };
