/* Text to insert into a source, gathered in any order. */
#pragma once

#include "base/names.h"

struct edit {
    uint32_t offset;
    uint32_t text; /* among the texts; those at one offset go in the order of this */
};

struct edits {
    VECTOR(struct edit) all;
    struct names texts;
    bool failed; /* memory ran out */
};

void edits_add(struct edits *edits, uint32_t offset, const char *format, ...) PRINTF_LIKE(3, 4);
void edits_sort(struct edits *edits);
void edits_release(struct edits *edits);
