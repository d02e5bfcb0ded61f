/* Spectra as text. Versions are written to a hidden folder, and moved into place when all are done.
 */
#pragma once

#include "engine/spectrum.h"

enum export_format { EXPORT_TEXT, EXPORT_GZOLTAR, EXPORT_TCM };

struct export
{
    const char *folder;
    char *staging;
    bool made_folder;
};

MUST_CHECK culprit_status export_begin(struct export *export, const char *folder,
                                       culprit_error *error);

/* Threads may stage at once, under different numbers. */
MUST_CHECK culprit_status export_stage(const struct export *export, size_t number,
                                       const culprit_spectrum *spectrum, enum export_format format,
                                       culprit_error *error);

/* Moves a staged version to the folder of its name, replacing any earlier export there. */
MUST_CHECK culprit_status export_place(struct export *export, size_t number, const char *name,
                                       culprit_error *error);

/* Removes whatever was staged and not placed. */
void export_release(struct export *export);
