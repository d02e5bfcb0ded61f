/* The functions and statements of a source file, found from its brackets and its indentation alone.
 * That needs no compiler and no build, and works for Java, C, C++, JavaScript, Go and Python. A
 * macro that hides a brace misleads it. */
#pragma once

#include "base/names.h"

#define NO_FUNCTION UINT32_MAX

struct outlined_line {
    uint32_t function;  /* the outermost that it is in, or in Python the innermost */
    uint32_t statement; /* the line on which its statement starts */
};

struct outline {
    VECTOR(struct outlined_line) lines; /* from line 1 */
    struct name_set functions;          /* such as Cart.add(Item item) */
};

/* False if memory ran out. */
MUST_CHECK bool outline_make(struct outline *outline, struct span text, bool is_python);
void outline_release(struct outline *outline);
