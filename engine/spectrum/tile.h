/* The bits of a spectrum.
 *
 * Its distinct rows are cut into bands, and each band into tiles of neighbouring components. A tile
 * is component-major, and folded: the lines of a basic block have equal columns, so it holds a
 * bitmap of the components whose column differs from the one before, and then only those columns.
 */
#pragma once

#include "engine/runtime/workspace.h"

enum {
    BAND_ROWS_MAX = 64 * COLUMN_WORDS_MAX,
    /* 128 KiB of columns and the longest bitmap that they can need. */
    TILE_COLUMN_BYTES_MAX = 128 * 1024,
    TILE_COMPONENTS_MAX = TILE_COLUMN_BYTES_MAX / 8,
    TILE_BYTES_MAX = TILE_COLUMN_BYTES_MAX + TILE_COMPONENTS_MAX / 8,
};

/* A spectrum's tiles are in order of band, then component, and cover it exactly. */
struct tile {
    uint64_t offset; /* where its source keeps it */
    uint64_t first_row, rows;
    uint64_t first_component, components; /* the first is a multiple of 64 */
    uint64_t columns;
};

static inline size_t words_for(uint64_t bits)
{
    return (size_t)divide_up(bits, 64);
}

static inline bool bit_at(const uint64_t *words, size_t index)
{
    return words[index / 64] >> (index % 64) & 1;
}

static inline void bit_set(uint64_t *words, size_t index)
{
    words[index / 64] |= (uint64_t)1 << (index % 64);
}

static inline size_t tile_bytes(const struct tile *tile)
{
    return sizeof(uint64_t) * (words_for(tile->components) + tile->columns * words_for(tile->rows));
}

static inline const uint64_t *tile_columns(const struct tile *tile, const uint64_t *payload)
{
    return payload + words_for(tile->components);
}

/* Where tiles come from: a spool, or a store. Threads may fetch at once. */
struct tile_source {
    /* The payload lasts until the workspace is used again. OVERREAD_BYTES after it are readable. */
    culprit_status (*fetch)(const struct tile_source *source, const struct tile *tile,
                            struct workspace *workspace, const uint64_t **payload,
                            culprit_error *error);
    void (*free)(struct tile_source *source);
    /* Tiles with equal offset / offsets_per_page are decoded together, so one thread takes them. */
    uint64_t offsets_per_page;
    /* May be NULL. Gives a page as the store has it, compressed. */
    culprit_status (*read_packed)(const struct tile_source *source, uint64_t page,
                                  struct buffer *out, culprit_error *error);
    /* For a family's tiles: its store's page owner, and a number that no other family there has. */
    uint64_t owner, family;
};
