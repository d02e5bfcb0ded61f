/* The two halves of the eval command. */
#pragma once

#include "cli/experiment.h"

MUST_CHECK culprit_status eval_summary(struct invocation *invocation,
                                       const struct experiment *experiment);
MUST_CHECK culprit_status eval_each_version(struct invocation *invocation,
                                            const struct experiment *experiment);
