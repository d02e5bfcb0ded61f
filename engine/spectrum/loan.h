/* A study may change the faults, locations, evidence and warnings of each spectrum that it loads.
 * A loan has its own of those, and shares all else with a spectrum that must outlive it. */
#pragma once

#include "engine/spectrum/spectrum.h"

MUST_CHECK culprit_status spectrum_lend(culprit_spectrum **out, culprit_context *context,
                                        const culprit_spectrum *owner, culprit_error *error);
