/* The search for repairs, after Metallaxis and MUSE: a line is suspicious if changing it makes
 * failing tests pass, and leaves passing ones passing.
 *
 * Running every test on every mutant would cost too much, so the search samples both. It mutates
 * only lines that a failing test ran, starting with those that rank highest so far, until its
 * budget is spent. Each mutant first gets a few of the failing tests that reach it. Most mutants
 * mend none of them, and are dropped there. One that mends any gets passing tests, three times as
 * many at each step, until it has broken a few or has had enough; if it still looks like a repair,
 * it gets more failing tests too. The tests are taken in one fixed, shuffled order.
 *
 * The shares that it mended and broke are scaled up to all the tests that reach it, and its score
 * is Ochiai's on those two numbers. A line is measured by its best mutant. */
#pragma once

#include "collect/strategies/mutation/baseline.h"
#include "engine/methods/method.h"

enum { USUAL_BUDGET = 600 };

/* One of them is 0. */
struct budget {
    uint64_t mutants;
    double seconds;
};

/* From a count, or a time such as 30s or 5m. */
MUST_CHECK culprit_status parse_budget(struct budget *out, const char *text, culprit_error *error);

struct repair_search {
    /* Set by the caller. The build must count loops, and the spectrum be that of `lines`. */
    const struct subject *subject;
    struct build *build;
    const struct components *lines;
    const struct outcomes *outcomes;
    culprit_spectrum *spectrum;        /* it gets the measurements */
    const struct technique *technique; /* says which lines come first */
    struct budget budget;
    bool wants_patch;

    bool had_failures;
    size_t mutants_tried;
    struct buffer patch; /* the diff of a mutant with which every test passes, if one was found */
};

/* An interruption is no failure: the measurements then rest on the mutants that were tried. */
MUST_CHECK culprit_status search_for_repairs(struct repair_search *search, culprit_error *error);
void repair_search_release(struct repair_search *search);
