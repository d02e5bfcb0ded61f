/* Tests arrive as rows, but counting wants columns: one component's bits over many tests, to be
 * ANDed with a mask of tests and counted. Transposing a whole matrix would need all of it in
 * memory, so it is done a band at a time. The builder gathers distinct rows until it has a band of
 * them. This file cuts the band into tiles that fit a core's cache, and each tile is one task:
 *
 *  1. The kernel transposes the tile's part of the rows into columns.
 *  2. A column that equals the one before it is dropped, and a bitmap says which ones are left.
 *     Neighbouring lines usually run together, so most columns go, and are never counted either.
 *  3. The tile goes to a spool, which keeps it in memory or, past the budget, in a temporary file.
 *
 * Memory then holds only one band of rows, however many tests there are. */
#include "engine/spectrum/band.h"

#include "engine/runtime/parallel.h"
#include "engine/runtime/spool.h"

/* Bands of 8,192 rows compressed only 3% better than those of 2,048. */
#define BAND_BYTES_MAX (32 * MIB)

/* A cache line of each row. Tiles are a whole number of strips wide. */
enum { STRIP_COMPONENTS = 512 };

/* A tile's offset is the number of its block. */
struct spooled_tiles {
    struct tile_source source;
    struct spool spool;
    VECTOR(struct spool_block) blocks;
};

static culprit_status fetch_spooled(const struct tile_source *source, const struct tile *tile,
                                    struct workspace *workspace, const uint64_t **payload,
                                    culprit_error *error)
{
    const struct spooled_tiles *tiles = (const struct spooled_tiles *)source;
    const void *bytes;
    TRY(spool_get(&tiles->spool, workspace, &tiles->blocks.items[tile->offset], &bytes, error));
    *payload = bytes;
    return CULPRIT_OK;
}

static void free_spooled(struct tile_source *source)
{
    struct spooled_tiles *tiles = (struct spooled_tiles *)source;
    spool_release(&tiles->spool);
    free(tiles->blocks.items);
    free(tiles);
}

size_t band_height(size_t components)
{
    const size_t rows = BAND_BYTES_MAX * 8 / MAX(components, 1);
    return MIN(MAX(rows / 64 * 64, 64), BAND_ROWS_MAX);
}

culprit_status bands_begin(culprit_spectrum *spectrum, culprit_error *error)
{
    struct spooled_tiles *tiles = allocate_zeroed(1, sizeof *tiles);
    TRY_MEMORY(tiles, error);
    tiles->source = (struct tile_source){fetch_spooled, free_spooled, .offsets_per_page = 4};
    spool_init(&tiles->spool, spectrum->context);
    spectrum->source = &tiles->source;
    return CULPRIT_OK;
}

/* Most real versions have so few rows that calling memcmp would take longer than comparing. */
static bool are_equal(const uint64_t *a, const uint64_t *b, size_t words)
{
    if (words > 4)
        return memcmp(a, b, words * sizeof *a) == 0;
    uint64_t differences = 0;
    for (size_t w = 0; w < words; w++)
        differences |= a[w] ^ b[w];
    return !differences;
}

/* Drops each column that repeats the one before, and marks the others. Returns how many remain. */
static size_t fold(uint64_t *columns, size_t count, size_t words, uint64_t *bitmap)
{
    const size_t bytes = words * sizeof *columns;
    memset(bitmap, 0, words_for(count) * sizeof *bitmap);
    size_t kept = 0;
    for (size_t c = 0; c < count; c++) {
        const uint64_t *column = columns + c * words;
        if (kept && are_equal(column, columns + (kept - 1) * words, words))
            continue;
        if (kept != c)
            memcpy(columns + kept * words, column, bytes);
        bit_set(bitmap, c);
        kept++;
    }
    return kept;
}

struct band_job {
    culprit_spectrum *spectrum;
    const uint64_t *const *rows;
    struct tile *tiles;
};

static culprit_status make_tile(void *data, size_t task, unsigned worker, culprit_error *error)
{
    (void)worker;
    const struct band_job *job = data;
    culprit_context *context = job->spectrum->context;
    struct spooled_tiles *spooled = (struct spooled_tiles *)job->spectrum->source;
    struct tile *tile = &job->tiles[task];

    SCOPED_WORKSPACE(workspace, context);
    uint64_t *scratch = workspace ? workspace_scratch(workspace, TILE_BYTES_MAX) : NULL;
    TRY_MEMORY(scratch, error);
    /* The bitmap ends where the columns start, which is on a cache line. */
    uint64_t *columns = scratch + words_for(TILE_COMPONENTS_MAX);
    uint64_t *payload = columns - words_for(tile->components);
    const size_t words = words_for(tile->rows);
    context->kernel->transpose(job->rows, tile->rows, tile->first_component / 64,
                               words_for(tile->components), columns, words);
    tile->columns = fold(columns, tile->components, words, payload);
    return spool_put(&spooled->spool, workspace, payload, tile_bytes(tile),
                     &spooled->blocks.items[tile->offset], error);
}

culprit_status bands_append(culprit_spectrum *spectrum, const uint64_t *const *rows, size_t count,
                            culprit_error *error)
{
    if (!count || !spectrum->components)
        return CULPRIT_OK;
    const size_t strip_bytes = STRIP_COMPONENTS * words_for(count) * sizeof(uint64_t);
    const size_t width = TILE_COLUMN_BYTES_MAX / strip_bytes * STRIP_COMPONENTS;
    const size_t first_tile = spectrum->tiles.count;
    for (size_t first = 0; first < spectrum->components; first += width) {
        const struct tile tile = {
            .offset = spectrum->tiles.count,
            .first_row = spectrum->rows - count,
            .rows = count,
            .first_component = first,
            .components = MIN(width, spectrum->components - first),
        };
        TRY_MEMORY(vector_push(&spectrum->tiles, tile), error);
    }
    struct spooled_tiles *spooled = (struct spooled_tiles *)spectrum->source;
    TRY_MEMORY(vector_reserve(&spooled->blocks, spectrum->tiles.count), error);
    struct band_job job = {spectrum, rows, spectrum->tiles.items + first_tile};
    return parallel_run(spectrum->context, spectrum->tiles.count - first_tile, make_tile, &job,
                        error);
}

culprit_status open_band_add(struct open_band *band, const uint64_t *row, culprit_error *error)
{
    const size_t words = words_for(band->components);
    TRY_MEMORY(vector_reserve(&band->words, (band->rows + 1) * words), error);
    memcpy(band->words.items + band->rows++ * words, row, words * sizeof *row);
    return CULPRIT_OK;
}

culprit_status open_band_close(struct open_band *band, culprit_spectrum *spectrum,
                               culprit_error *error)
{
    const size_t count = band->rows;
    SCOPED_FREE const uint64_t **rows = allocate(count, sizeof *rows);
    TRY_MEMORY(rows, error);
    for (size_t i = 0; i < count; i++)
        rows[i] = band->words.items + i * words_for(band->components);
    spectrum->rows += (uint32_t)count;
    band->rows = 0;
    return bands_append(spectrum, rows, count, error);
}
