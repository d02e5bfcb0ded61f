/* Turns the addresses of a crash's stack into functions and lines, with addr2line. */
#pragma once

#include "base/names.h"

#include <pthread.h>

/* Remembers the addresses of one build, since many tests may crash in one place. */
struct symbolizer {
    const char *folder; /* for a scratch file */
    pthread_mutex_t lock;
    struct name_set addresses;
    struct names places; /* for each: "function at path:line", or "" */
};

void symbolizer_init(struct symbolizer *symbolizer, const char *folder);
void symbolizer_release(struct symbolizer *symbolizer);

/* Appends a line such as "#0 parse at /src/parse.c:12" for each frame that is not the system's.
 * `frames` is the text of a MARK_CRASH. From any thread. */
MUST_CHECK culprit_status put_stack(struct buffer *out, struct symbolizer *symbolizer,
                                    struct span frames, culprit_error *error);
