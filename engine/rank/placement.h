/* Where scores put the known faults. That takes a count of the higher scores, not a sort. */
#pragma once

#include "engine/rank/scores.h"

struct placement {
    /* Components that score higher than the best-scoring faulty one, that tie with it (itself
     * included), and that tie with it and are faulty. */
    uint32_t above, tied, faulty;
    uint32_t dense; /* 0 under RANKS_COMPETITION */
    uint32_t positive;

    /* Over the faults in the spectrum, when ties are read in random order: the expected rank at
     * which the last is found, and the mean of their expected ranks. */
    double last, mean;
    /* The mean of j / (the expected rank of the j-th fault found). A missing fault adds 0. */
    double average_precision;
};

culprit_outcome outcome_of(const culprit_spectrum *spectrum);

enum ranks {
    RANKS_COMPETITION,
    RANKS_BOTH,  /* also finds the dense rank, which does sort the higher scores */
    RANKS_DENSE, /* every higher tie counts as one component */
};

/* The scores must be of a spectrum whose outcome is CULPRIT_RANKED. */
MUST_CHECK culprit_status place_faults(struct placement *out, struct scores *scores,
                                       enum ranks ranks, culprit_error *error);

/* Where one fault is: by its best components, of which it has `own` in their tie. */
struct fault_standing {
    uint32_t above, tied, own;
    double expected; /* the rank at which as many faults as this one's position have been found */
};

/* For the faults that are in the spectrum, the best first. The placement is from place_faults(). */
MUST_CHECK culprit_status find_fault_standings(struct fault_standing *standings,
                                               const struct placement *placement,
                                               struct scores *scores, enum ranks ranks,
                                               culprit_error *error);

static inline double expected_rank(const struct placement *placement)
{
    return placement->above + (placement->tied + 1.0) / (placement->faulty + 1.0);
}

/* The chance that a faulty component is among the first n, when ties are read in random order. */
static inline double chance_in_top(const struct placement *placement, uint32_t n)
{
    if (n <= placement->above)
        return 0;
    const uint32_t read = n - placement->above, innocent = placement->tied - placement->faulty;
    if (read > innocent)
        return 1;
    double all_innocent = 1;
    for (uint32_t i = 0; i < read; i++)
        all_innocent *= (double)(innocent - i) / (placement->tied - i);
    return 1 - all_innocent;
}
