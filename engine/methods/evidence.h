/* The evidence method: the formula, combined by a model with whatever else is known. */
#pragma once

#include "engine/evidence/fit.h"
#include "engine/methods/scoring.h"

/* Components that no failing test ran come last, in the formula's order. With no evidence at all,
 * the whole order is the formula's. */
MUST_CHECK culprit_status order_by_evidence(struct scoring *scoring,
                                            const struct technique *technique, struct view view,
                                            culprit_error *error);

/* Fills scoring->candidates and scoring->features, for a scoring that has its formula's scores. */
MUST_CHECK culprit_status scoring_measure_features(struct scoring *scoring,
                                                   const struct technique *technique,
                                                   culprit_error *error);

/* Takes the features over from such a scoring. The example stays empty unless a candidate is
 * faulty. */
MUST_CHECK culprit_status scoring_take_example(struct example *example, struct scoring *scoring,
                                               culprit_error *error);
