/* GZoltar's files have no quoting, so a writer must ask whether a name would be read back. */
#pragma once

#include "engine/spectrum/spectrum.h"

bool gzoltar_keeps_component(struct span name);
bool gzoltar_keeps_test(struct span name);

/* GZoltar puts a stack trace all on one line. */
MUST_CHECK culprit_status gzoltar_add_failure(culprit_spectrum *spectrum, struct span name,
                                              struct span trace, culprit_error *error);
