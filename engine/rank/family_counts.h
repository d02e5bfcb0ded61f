/* Counting for a version whose tiles are its family's.
 *
 * The versions of a family give nearly the same weight to each of its rows, if verdicts are left
 * aside. So a thread keeps one version's weights, and how many tests they make for each component.
 * For later versions only the differences from those weights are counted, and the failing tests. */
#pragma once

#include "engine/rank/weights.h"

/* The weights of the rows in the tiles. Those in `removed` count against the passing tests. */
struct tiled_weights {
    const uint32_t *failing, *passing;
    const uint32_t *removed; /* may be NULL */
};

struct family_pass {
    const culprit_spectrum *spectrum;
    struct workspace *workspace; /* that has the kept counts; NULL if they are not worth keeping */
    uint32_t *placed;            /* all the weights */
};

/* Fills in `tiled`, which lasts as long as the pass. */
MUST_CHECK culprit_status family_pass_begin(struct family_pass *pass, struct tiled_weights *tiled,
                                            const culprit_spectrum *spectrum,
                                            const struct weights *weights, size_t count,
                                            culprit_error *error);

/* Turns the steps that were counted with those weights into the version's own. Threads may do this
 * for different weightings at once. */
void family_pass_finish(const struct family_pass *pass, size_t weighting,
                        const struct tiled_weights *tiled, const struct weights *weights,
                        uint64_t *steps);

void family_pass_release(struct family_pass *pass);
