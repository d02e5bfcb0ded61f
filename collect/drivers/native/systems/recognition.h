/* Working out a project's layout from its files. */
#pragma once

#include "collect/drivers/native/systems/layout.h"

/* From the user's own folder. It fails if there is nothing to go by. */
MUST_CHECK culprit_status layout_recognize(struct layout *layout, const struct project *project,
                                           culprit_error *error);

/* From what the user's build command has left in the copy. */
MUST_CHECK culprit_status layout_recognize_built(struct layout *layout,
                                                 const struct project *project,
                                                 culprit_error *error);

/* The copy gets nothing that names the user's folder, as all that configuring makes does. */
treatment_function layout_treatment;
