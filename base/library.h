/* Libraries that are loaded only when they are first needed. Some bring in so many others that
 * loading them takes longer than most commands do. */
#pragma once

#include "base/memory.h"

/* A function's name, and where in a struct its pointer goes. */
struct library_function {
    const char *name;
    size_t offset;
};

/* Fills the struct. A library is never unloaded, so only the first call is slow. `remedy` is for
 * the message if it fails. */
MUST_CHECK culprit_status library_load(void *pointers, const char *path,
                                       const struct library_function *functions, size_t count,
                                       const char *remedy, culprit_error *error);
