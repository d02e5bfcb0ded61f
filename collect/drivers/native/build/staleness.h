/* Has a private copy's build system compile again just those sources whose objects are out of date.
 *
 * It knows nothing of our plan, and a Makefile often knows nothing of headers. The journal has
 * both, and every build system compiles a source that is newer than its object. */
#pragma once

#include "collect/drivers/native/build/journal.h"
#include "collect/project/mirror.h"

struct staleness {
    const struct journal *journal;
    const char *copy;               /* nothing outside it is touched */
    struct span earlier_plan, plan; /* their texts */
    struct mirror_changes changes;
};

MUST_CHECK culprit_status touch_stale_sources(const struct staleness *staleness,
                                              culprit_error *error);

/* Appends the defaults of the project's options, and the variables that overrule its Makefile's. A
 * build that exists would not notice a change in either. */
void put_build_defaults(struct buffer *out, const char *source);
