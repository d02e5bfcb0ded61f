/* Ranking by a whole kill matrix of the faulty program, which is in the spectrum's supplement.
 * Lines without mutants come last. Both are as Pearson et al. (ICSE 2017) have them. */
#pragma once

#include "engine/methods/scoring.h"

/* Papadakis and Le Traon 2015: the formula scores each mutant by the tests that it changes, as if
 * those had run it, and a line is as suspicious as its best mutant. */
MUST_CHECK culprit_status score_by_metallaxis(struct scoring *scoring,
                                              const struct technique *technique, struct view view,
                                              culprit_error *error);

/* Moon, Kim, Kim and Yoo 2014: the mean over a line's mutants of the tests mended less those
 * broken, which are weighted so that the two cancel out over all mutants. */
MUST_CHECK culprit_status score_by_muse(struct scoring *scoring, const struct technique *technique,
                                        struct view view, culprit_error *error);
