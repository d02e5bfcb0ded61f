/* What the mutants of a faulty version did to its tests: our kills.csv with its mutants.csv, or
 * Killmap's matrix with Major's mutants.log. */
#pragma once

#include "engine/spectrum/spectrum.h"

/* Fills the spectrum's supplement. The path is that of the kills, or of their folder. */
MUST_CHECK culprit_status mutant_effects_read(culprit_spectrum *spectrum, const char *path,
                                              culprit_error *error);
