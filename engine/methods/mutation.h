/* After Metallaxis (Papadakis and Le Traon 2015) and MUSE (Moon, Kim, Kim and Yoo 2014): a line is
 * suspicious if changing it makes failing tests pass. A collector tries the mutants, and leaves in
 * the spectrum's measurements how well each line's best one did. */
#pragma once

#include "engine/methods/scoring.h"

/* Orders by that alone, and where it is equal by the formula. */
MUST_CHECK culprit_status order_by_mutants(struct scoring *scoring,
                                           const struct technique *technique, struct view view,
                                           culprit_error *error);

/* What the best mutant of each line does. */
MUST_CHECK culprit_status notes_of_mutants(struct notes *notes, const culprit_spectrum *spectrum,
                                           culprit_error *error);
