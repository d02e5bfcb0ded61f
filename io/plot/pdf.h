#pragma once

#include "io/plot/drawing.h"

/* With its fonts embedded, as publishers ask. */
MUST_CHECK culprit_status put_pdf(struct buffer *out, const struct drawing *drawing,
                                  culprit_error *error);
