#pragma once

#include "study/techniques.h"

/* culprit_study_rank(), for a collector, whose techniques are chosen already. Those of the options
 * are not used. */
MUST_CHECK culprit_status study_rank(struct study *study, struct techniques *techniques,
                                     const culprit_rank_options *options,
                                     struct destination destination);
