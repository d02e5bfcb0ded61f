/* A row that is nearly the same as another, its parent, can be had from that by a few edits. */
#pragma once

#include "engine/spectrum/tile.h"

/* Components that all have `value` in the row, and all the opposite in its parent. */
struct cell_edit {
    uint32_t row, parent;
    uint32_t start, length, value;
};

typedef VECTOR(struct cell_edit) cell_edit_list;

/* Appends edits like `model`, in order, unless more than `most` are needed. The list must have room
 * for that many. */
bool find_edits(cell_edit_list *edits, struct cell_edit model, const uint64_t *row,
                const uint64_t *parent, size_t words, size_t most);

/* Turns its parent into a row. The list is in order of the rows. */
void apply_edits(uint64_t *bits, const struct cell_edit *edits, size_t count, uint32_t row);
