/* Puts probes into preprocessed source.
 *
 * A probe stores 1 in its own byte of an array, which at run time is memory shared with a worker.
 * So it needs no lock, and what ran is known even after a crash. The syntax tree is walked in
 * source order, and the text is copied with probes inserted along the way. Nothing is moved and no
 * line break is added, so the compiler's line numbers stay right. Before a statement goes
 * "(void)(probe,0);", or "if(probe,0);else" where only one statement may stand. A condition c
 * becomes "((c)?(probe,1):(probe,0))", which keeps its value and its short circuits. Constant
 * expressions are left alone, since they must stay constant.
 *
 * The result begins with a constructor (prelude.h) that attaches the array, and hands over a
 * table that says what each probe is. The table has a line for each: the criterion's number, the
 * source line, and a label that tells it from its neighbours. Lines that start with F and N give
 * the file and the function of those that follow. Tabs separate the fields. */
#pragma once

#include "collect/drivers/native/probe/unit.h"

/* A mutated copy of a function has its name, then this, then a number. */
#define COPY_MARK "__culprit_copy_"

/* The unit's marks and its listener go in too. `out` stays empty if there is nothing to add. */
MUST_CHECK culprit_status instrument(struct buffer *out, struct unit *unit, culprit_error *error);
