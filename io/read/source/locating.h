/* Completes a spectrum from its sources, for coverage that names only files and lines. */
#pragma once

#include "engine/spectrum/spectrum.h"

/* If no component has a function, each gets the one that it is in. And a faulty line that is no
 * component is given to the components of the statement that it is a part of. The root is as
 * sources_open() takes it. */
MUST_CHECK culprit_status locate_in_sources(culprit_spectrum *spectrum, const char *root,
                                            culprit_error *error);
