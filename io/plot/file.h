/* A drawing as SVG or as PDF, by the ending of the file's name. */
#pragma once

#include "io/plot/drawing.h"

MUST_CHECK culprit_status drawing_check_path(const char *path, culprit_error *error);
MUST_CHECK culprit_status drawing_write(const char *path, const struct drawing *drawing,
                                        culprit_error *error);
