/* One stored version on its way to being a spectrum. */
#pragma once

#include "io/store/pages.h"

struct loading {
    const struct store *store;
    struct workspace *workspace;
    struct version_record record;
    struct membership membership;
    culprit_spectrum *spectrum;
    culprit_error *error;
};

#define CHECK(job, dataset, holds, problem)                                            \
    do {                                                                               \
        if (!(holds))                                                                  \
            return fail_damaged((job)->store, (job)->spectrum->name, dataset, problem, \
                                (job)->error);                                         \
    } while (0)

static inline bool is_in_family(const struct loading *job)
{
    return job->membership.versions > 1;
}

/* Turns the family's usual rows, which are in the spectrum's test_rows, into the version's own. The
 * tiles must have been loaded. */
MUST_CHECK culprit_status load_member(const struct loading *job);
