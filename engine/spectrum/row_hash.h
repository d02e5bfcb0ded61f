/* XXH3-128 of a row, or of anything else that is known by its hash. docs/meaning.md gives the odds
 * of a collision. */
#pragma once

#include "base/memory.h"

struct row_hash {
    uint64_t low, high;
};

struct row_hash hash_bytes(const void *data, size_t bytes);
int compare_row_hashes(const void *a, const void *b);

/* Reorders the hashes. */
size_t count_different_hashes(struct row_hash *hashes, size_t count);
