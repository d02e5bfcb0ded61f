/* The declarations that go before a unit's own code, for its probes and marks to use. */
#pragma once

#include "base/buffer.h"

/* With a constructor that attaches the probes (runtime/attach.c), and hands over their table. */
void put_probes_prelude(struct buffer *out, struct span table, size_t probes);

/* The functions through which test code reaches runtime/marks.c. */
/* After that, for a unit whose line probes are calls of __culprit_pass(). */
void put_ring_prelude(struct buffer *out, struct span table, size_t probes);

void put_marks_prelude(struct buffer *out);
