/* Someone else's ranking: a table of versions, components and scores or ranks; GZoltar's
 * ranking.csv; or what FLITSR prints. */
#pragma once

#include "engine/spectrum/spectrum.h"

struct version_scores {
    struct name_set components;
    VECTOR(double) scores; /* of each */
};

struct score_file {
    char *path;
    struct name_set version_names; /* just "" if the file names none */
    VECTOR(struct version_scores) versions;
};

MUST_CHECK culprit_status score_file_read(struct score_file *file, culprit_context *context,
                                          const char *path, culprit_error *error);
void score_file_release(struct score_file *file);

static inline bool score_file_names_versions(const struct score_file *file)
{
    return name_set_find(&file->version_names, span_of("")) == NAME_NOT_FOUND;
}

/* NULL if it has none for a version of that name. */
const struct version_scores *score_file_find(const struct score_file *file, const char *version);

/* Adds its scores to the spectrum's supplement. Components that it leaves out tie last. */
MUST_CHECK culprit_status score_file_apply(const struct score_file *file,
                                           culprit_spectrum *spectrum, culprit_error *error);
