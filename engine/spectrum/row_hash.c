#include "engine/spectrum/row_hash.h"

#ifdef HAVE_XXHASH_DISPATCH
#include <xxh_x86dispatch.h>
#else
#include <xxhash.h>
#endif

struct row_hash hash_bytes(const void *data, size_t bytes)
{
    const XXH128_hash_t hash = XXH3_128bits(data, bytes);
    return (struct row_hash){hash.low64, hash.high64};
}

int compare_row_hashes(const void *left, const void *right)
{
    const struct row_hash *a = left, *b = right;
    return a->low != b->low ? COMPARE(a->low, b->low) : COMPARE(a->high, b->high);
}

static size_t drop_repeated_neighbours(struct row_hash *hashes, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!kept || compare_row_hashes(&hashes[kept - 1], &hashes[i]) != 0)
            hashes[kept++] = hashes[i];
    return kept;
}

size_t count_different_hashes(struct row_hash *hashes, size_t count)
{
    count = drop_repeated_neighbours(hashes, count);
    sort_array(hashes, count, sizeof *hashes, compare_row_hashes);
    return drop_repeated_neighbours(hashes, count);
}
