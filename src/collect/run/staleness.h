/* Make and Ninja rebuild by date. So objects are backdated before a build, to get probes into
 * them, and after it, so that the user's next build takes the probes out. */
#pragma once

#include "base/names.h"

#include <time.h>

struct backdating {
    struct names paths;
    VECTOR(struct timespec) times;
};

void backdate(const char *path);

/* These remember the dates. */
MUST_CHECK bool backdating_add(struct backdating *backdating, const char *path);
MUST_CHECK bool backdating_add_objects(struct backdating *backdating, const char *folder);

/* Gives each file that is still backdated its own date again. */
void backdating_undo(struct backdating *backdating);
