/* How a project of C or C++ is built: by which system, from where and with which options. */
#pragma once

#include "collect/project/project.h"

struct layout {
    const struct build_system *system; /* NULL if it has none that we know */
    char *source, *build;              /* folders below the root; "" for the root itself */

    /* The user has configured a build in that folder. Ours gets its options and its compilers, so
     * that the same tests fail. */
    bool is_configured;
    struct names options;
    char *compilers[2]; /* for C and for C++, or NULL */
};

/* From the user's own folder. It fails if there is nothing to go by. */
MUST_CHECK culprit_status layout_recognize(struct layout *layout, const struct project *project,
                                           culprit_error *error);

/* From what the user's build command has left in the copy. */
MUST_CHECK culprit_status layout_recognize_built(struct layout *layout,
                                                 const struct project *project,
                                                 culprit_error *error);

/* The copy gets nothing that names the user's folder, as all that configuring makes does. */
treatment_function layout_treatment;

void layout_release(struct layout *layout);
