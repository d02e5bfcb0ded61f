/* The sources of each version. `source_root` may have {version} in it, which stands for the name.
 */
#pragma once

#include "engine/evidence/candidates.h"
#include "io/files/sources.h"
#include "study/study.h"

/* Sets study->source_root, which is absolute. */
MUST_CHECK culprit_status study_find_source_root(struct study *study);

/* After that. No file is read yet. */
MUST_CHECK culprit_status study_open_sources(struct sources *sources, const struct study *study,
                                             const char *version, culprit_error *error);

/* It finds the root first, if that has not been done. */
MUST_CHECK culprit_status study_source_reader(struct source_reader *out, struct study *study);

/* Whether its components have lines of their own in the source, unlike functions and files. */
bool has_source_lines(const culprit_spectrum *spectrum);
