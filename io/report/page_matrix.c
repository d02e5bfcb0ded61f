#include "io/report/page_matrix.h"

#include "engine/spectrum/builder.h"
#include "engine/spectrum/rows.h"
#include "io/report/page.h"

#include <zlib.h>

#define PACKED_BYTES_MAX (4 * MIB)
#define UNPACKED_BYTES_MAX (128 * MIB)

/* *excess is how many times too large it is. It is packed only if that is at most 1. */
static culprit_status pack(struct buffer *packed, double *excess, const culprit_spectrum *spectrum,
                           culprit_error *error)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < spectrum->tiles.count; i++)
        bytes += tile_bytes(&spectrum->tiles.items[i]);
    if ((*excess = (double)bytes / UNPACKED_BYTES_MAX) > 1)
        return CULPRIT_OK;
    SCOPED_BUFFER(tiles);
    SCOPED_WORKSPACE(workspace, spectrum->context);
    TRY_MEMORY(workspace, error);
    for (size_t i = 0; i < spectrum->tiles.count; i++) {
        const uint64_t *payload;
        TRY(spectrum->source->fetch(spectrum->source, &spectrum->tiles.items[i], workspace,
                                    &payload, error));
        buffer_append(&tiles, payload, tile_bytes(&spectrum->tiles.items[i]));
    }
    uLongf size = compressBound(tiles.size);
    packed->size = 0;
    TRY_MEMORY(buffer_reserve(packed, size) &&
                   compress((Bytef *)packed->data, &size, (const Bytef *)buffer_text(&tiles),
                            tiles.size) == Z_OK &&
                   !tiles.failed,
               error);
    packed->size = size;
    *excess = (double)size / PACKED_BYTES_MAX;
    return CULPRIT_OK;
}

struct thinning {
    culprit_builder *builder;
    const bool *kept;
};

static culprit_status keep_test(void *data, uint32_t test, const uint64_t *row,
                                culprit_error *error)
{
    const struct thinning *job = data;
    return job->kept[test]
               ? culprit_builder_add_test(job->builder, NULL, (const uint8_t *)row, false, error)
               : CULPRIT_OK;
}

static culprit_status thin_out(culprit_spectrum **out, bool *kept, const culprit_spectrum *spectrum,
                               size_t count, culprit_error *error)
{
    size_t left[2] = {count - MIN(count, spectrum->failing), count};
    for (size_t test = 0; test < spectrum->tests; test++) {
        kept[test] = left[spectrum->test_failed.items[test]] > 0;
        left[spectrum->test_failed.items[test]] -= kept[test];
    }
    SCOPED(culprit_builder_drop) culprit_builder *builder = NULL;
    TRY(culprit_builder_new(&builder, spectrum->context, spectrum->name, spectrum->components,
                            error));
    TRY(spectrum_each_test(spectrum, keep_test, &(struct thinning){builder, kept}, error));
    return culprit_builder_finish(out, builder, error);
}

culprit_status put_page_matrix(struct buffer *data, const culprit_spectrum *whole,
                               culprit_error *error)
{
    SCOPED(culprit_spectrum_drop) culprit_spectrum *thinned = NULL;
    SCOPED_FREE bool *kept = allocate(whole->tests, sizeof *kept);
    SCOPED_BUFFER(packed);
    TRY_MEMORY(kept, error);
    SCOPED_OWN_TILES(own);
    TRY(own_tiles_init(&own, whole, BANDS_USUAL, error));
    const culprit_spectrum *spectrum = own.spectrum;
    for (double excess;;) {
        TRY(pack(&packed, &excess, spectrum, error));
        if (excess <= 1)
            break;
        const size_t count = (size_t)(0.9 * (thinned ? thinned : whole)->tests / excess);
        culprit_spectrum_free(TAKE(thinned));
        TRY(thin_out(&thinned, kept, whole, count, error));
        spectrum = thinned;
    }
    json_open(data, "matrix", '{');
    json_open(data, "rowOfTest", '[');
    const uint32_t *test_rows = (thinned ? thinned : whole)->test_rows.items;
    for (size_t test = 0, next = 0; test < whole->tests; test++)
        page_number(data, NULL, thinned && !kept[test] ? -1.0 : test_rows[next++]);
    json_close(data, ']');
    json_open(data, "tiles", '[');
    for (size_t i = 0; i < spectrum->tiles.count; i++) {
        const struct tile *tile = &spectrum->tiles.items[i];
        const uint64_t fields[] = {tile->first_row, tile->rows, tile->first_component,
                                   tile->components, tile->columns};
        json_open(data, NULL, '[');
        for (size_t field = 0; field < COUNT_OF(fields); field++)
            page_number(data, NULL, (double)fields[field]);
        json_close(data, ']');
    }
    json_close(data, ']');
    page_base64(data, "packed", buffer_span(&packed));
    json_close(data, '}');
    return CULPRIT_OK;
}
