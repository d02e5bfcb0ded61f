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

void layout_release(struct layout *layout);
