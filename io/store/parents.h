/* The rows of a family that new ones may be edits of. A test's new row is compared with the last of
 * the family's that it had, whose bits are kept as members bring them. */
#pragma once

#include "engine/spectrum/spectrum.h"

/* It starts as {0}. */
struct parents {
    VECTOR(uint32_t) of_test; /* a place among the family's rows, or NO_INDEX */
    VECTOR(uint32_t) slots;   /* for each place: which of the rows in `words` it is, or NO_INDEX */
    VECTOR(uint64_t) words;
};

/* Whether it lacks this row and has room for it. */
bool parents_want(const struct parents *parents, uint32_t place, size_t row_words);

/* These return false if memory ran out. */
MUST_CHECK bool parents_keep(struct parents *parents, uint32_t place, const uint64_t *row,
                             size_t row_words);
MUST_CHECK bool parents_note_test(struct parents *parents, uint32_t test, uint32_t place);

/* The bits of a test's parent, and its place. NULL if there is none. */
const uint64_t *parents_find(const struct parents *parents, uint32_t test, size_t row_words,
                             uint32_t *place);

uint64_t parents_bytes(const struct parents *parents);
void parents_release(struct parents *parents);
