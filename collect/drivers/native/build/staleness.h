/* Has a private copy's build system compile again just those sources whose objects are out of date.
 *
 * It knows nothing of our plan, and a Makefile often knows nothing of headers. The journal has
 * both, and every build system compiles a source that is newer than its object. */
#pragma once

#include "collect/drivers/native/build/journal.h"

struct staleness {
    const struct journal *journal;
    const char *copy;               /* nothing outside it is touched */
    struct span earlier_plan, plan; /* their texts */
};

MUST_CHECK culprit_status touch_stale_sources(const struct staleness *staleness,
                                              culprit_error *error);
