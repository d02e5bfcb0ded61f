/* How long and how deep a test may run before it counts as hung or crashed.
 *
 * A faulty version may take 20 times what a sound one did, with some to spare. Loops are counted,
 * which gives the same answer on a busy machine, and gives it in a millisecond.
 *
 * A mutant that runs away in one test tends to in many, and those runs would be most of the cost of
 * a whole analysis. So once it has used up the full allowance, its later tests get less to spare.
 * After several hangs, they also get less than 20 times, unless it has finished a test slowly. */
#pragma once

#include "collect/process/session.h"
#include "collect/suite/outcome.h"

struct test_limits {
    double seconds;
    double idle_seconds; /* as in a launch */
    double cpu_seconds;  /* 0 for any */
    long loops;
    unsigned long stack; /* bytes; 0 for any */
};

/* What one mutant has done in its tests so far. */
struct runaways {
    unsigned hangs;
    bool has_overflowed;
    double
        slowdown; /* the most that it looped in a test that it finished, over the sound program */
};

struct test_limits choose_limits(const struct session *session, const struct test_batch *batch,
                                 size_t test, const struct runaways *runaways);

/* `typical` may be NULL. */
void note_runaway(struct runaways *runaways, const struct outcome *outcome,
                  const struct outcome *typical);
