/* The lines of a working tree that differ from a Git commit. Git only reads the tree. */
#pragma once

#include "collect/process/session.h"
#include "engine/spectrum/spectrum.h"

struct changed_range {
    uint32_t file;
    uint32_t first, last; /* where lines were only removed, the two on either side */
};

struct changes {
    struct name_set files; /* absolute */
    VECTOR(struct changed_range) ranges;
};

/* Of the files below an absolute folder. One that Git does not track is changed throughout. */
MUST_CHECK culprit_status changes_find(struct changes *changes, struct session *session,
                                       const char *folder, const char *commit,
                                       culprit_error *error);
void changes_release(struct changes *changes);

/* Adds a measurement for each changed component, and says how many there are. The spectrum's files
 * are named from `root`. */
MUST_CHECK culprit_status changes_measure(size_t *count, culprit_spectrum *spectrum,
                                          const struct changes *changes, const char *root,
                                          culprit_error *error);
