#pragma once

#include "study/techniques.h"

/* Gives each program of a study's corpus a model that is fitted to the other programs. It reads all
 * the versions, whatever the study's shard. */
MUST_CHECK culprit_status cross_validate(struct techniques *techniques, struct study *study);
