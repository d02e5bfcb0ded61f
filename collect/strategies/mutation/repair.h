/* The search for repairs, after Metallaxis and MUSE: a line is suspicious if changing it makes
 * failing tests pass, and leaves passing ones passing.
 *
 * Running every test on every mutant would cost too much, so the search samples both. It mutates
 * only lines that a failing test ran, starting with those that the formula ranks highest, until its
 * budget is spent. Each mutant first gets a few of the failing tests that reach it. Most mutants
 * mend none of them, and are dropped there. One that mends any gets passing tests, three times as
 * many at each step, until it has broken a few or has had enough; if it still looks like a repair,
 * it gets more failing tests too. The tests are taken in one fixed, shuffled order.
 *
 * The shares that it mended and broke are scaled up to all the tests that reach it, and its score
 * is Ochiai's on those two numbers. A line's evidence is the score of its best mutant. */
#pragma once

#include "collect/strategies/mutation/baseline.h"
#include "engine/methods/method.h"

enum { USUAL_BUDGET = 600 };

struct repair_search {
    /* Set by the caller. The build must count loops, and the spectrum be that of `lines`. */
    const struct subject *subject;
    struct build *build;
    const struct components *lines;
    const struct outcomes *outcomes;
    const culprit_spectrum *spectrum;
    const culprit_formula *formula;
    uint64_t budget; /* of mutants */

    struct evidence evidence; /* a line's note is its best mutant, if that mends anything */
    bool had_failures;
    size_t mutants_tried;
    /* The diff of the best mutant, if it mends every failing test that it ran. */
    struct buffer hint;
    bool hint_breaks_tests;
};

/* An interruption is no failure: the evidence then rests on the mutants that were tried. */
MUST_CHECK culprit_status search_for_repairs(struct repair_search *search, culprit_error *error);
void repair_search_release(struct repair_search *search);
