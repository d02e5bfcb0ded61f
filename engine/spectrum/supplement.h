/* What a study reads from other files about one version, for methods that do not rank by coverage.
 * Stores keep none of it. */
#pragma once

#include "base/memory.h"

/* How many tests one mutant changed. */
struct mutant_effect {
    uint32_t line;    /* a number that the mutants of one line share */
    uint32_t changed; /* failing tests that pass with it, or fail in another way */
    uint32_t mended;  /* those of them that pass */
    uint32_t broken;  /* passing tests that fail with it */
};

struct supplement {
    VECTOR(double *) scores; /* from each file of them: one for each component */

    VECTOR(struct mutant_effect) mutants;
    uint32_t mutated_lines;
    uint32_t *line_of_component; /* UINT32_MAX where it has no mutants */
    uint32_t failing, passing;   /* tests that the mutants had */
};

static inline void supplement_release(struct supplement *supplement)
{
    for (size_t i = 0; i < supplement->scores.count; i++)
        free(supplement->scores.items[i]);
    free((void *)supplement->scores.items);
    free(supplement->mutants.items);
    free(supplement->line_of_component);
}
