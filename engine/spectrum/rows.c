/* Row access: tiles unfolded and transposed back. */
#include "engine/spectrum/rows.h"

#include "engine/runtime/parallel.h"
#include "engine/spectrum/band.h"

struct row_reader {
    const culprit_spectrum *spectrum;
    size_t row_words;
    const struct tile *band; /* the first tile of the band being decoded */
    uint64_t *band_rows;
};

static culprit_status unfold_tile(void *data, size_t task, unsigned worker, culprit_error *error)
{
    (void)worker;
    const struct row_reader *reader = data;
    const culprit_spectrum *spectrum = reader->spectrum;
    const struct tile *tile = reader->band + task;
    SCOPED_WORKSPACE(workspace, spectrum->context);
    SCOPED_FREE const uint64_t **columns = allocate(tile->components, sizeof *columns);
    TRY_MEMORY(workspace && columns, error);
    const uint64_t *payload;
    TRY(spectrum->source->fetch(spectrum->source, tile, workspace, &payload, error));

    const size_t words = words_for(tile->rows);
    size_t seen = 0;
    for (size_t c = 0; c < tile->components; c++) {
        seen += bit_at(payload, c);
        columns[c] = tile_columns(tile, payload) + (seen - 1) * words;
    }
    spectrum->context->kernel->transpose(columns, tile->components, 0, words,
                                         reader->band_rows + tile->first_component / 64,
                                         reader->row_words);
    return CULPRIT_OK;
}

/* A test may repeat a row of any earlier band, so a window of tests takes its rows band by band. */
static culprit_status fill_window(struct row_reader *reader, const uint32_t *rows, size_t count,
                                  uint64_t *window, culprit_error *error)
{
    const culprit_spectrum *spectrum = reader->spectrum;
    const struct tile *tiles = spectrum->tiles.items;
    const size_t words = reader->row_words;
    for (size_t first = 0, end = 0; first < spectrum->tiles.count; first = end) {
        const struct tile *band = &tiles[first];
        while (end < spectrum->tiles.count && tiles[end].first_row == band->first_row)
            end++;
        for (size_t i = 0; i < count; i++) {
            const uint32_t place = spectrum_row_place(spectrum, rows[i]);
            if (place < band->first_row || place >= band->first_row + band->rows)
                continue;
            if (reader->band != band) {
                reader->band = band;
                TRY(parallel_run(spectrum->context, end - first, unfold_tile, reader, error));
            }
            memcpy(window + i * words, reader->band_rows + (place - band->first_row) * words,
                   words * sizeof *window);
            apply_edits(window + i * words, spectrum->edits.items, spectrum->edits.count, rows[i]);
        }
    }
    return CULPRIT_OK;
}

static bool are_in_tiled_order(const culprit_spectrum *spectrum, const uint32_t *rows, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (spectrum_row_place(spectrum, rows[i]) < spectrum_row_place(spectrum, rows[i - 1]))
            return false;
    return true;
}

static culprit_status visit_rows(const culprit_spectrum *spectrum, const uint32_t *rows,
                                 size_t count, row_function *visit, void *job, culprit_error *error)
{
    enum { WINDOW_ROWS_MIN = 64 };
    const size_t words = words_for(spectrum->components), row_bytes = MAX(words, 1) * 8;
    uint64_t tallest = 0;
    for (size_t i = 0; i < spectrum->tiles.count; i++)
        tallest = MAX(tallest, spectrum->tiles.items[i].rows);
    const uint64_t affordable = MIN(context_share(spectrum->context), 256 * MIB) / row_bytes;
    const uint64_t wanted = are_in_tiled_order(spectrum, rows, count) ? 0 : affordable;
    const size_t window_rows = MIN(MAX(wanted, WINDOW_ROWS_MIN), count);

    SCOPED_FREE uint64_t *band_rows = allocate(round_up(tallest, 64), row_bytes);
    SCOPED_FREE uint64_t *window = allocate(window_rows, row_bytes);
    TRY_MEMORY(band_rows && window, error);
    struct row_reader reader = {.spectrum = spectrum, .row_words = words, .band_rows = band_rows};
    for (size_t first = 0; first < count; first += window_rows) {
        const size_t filled = MIN(window_rows, count - first);
        TRY(fill_window(&reader, rows + first, filled, window, error));
        for (size_t i = 0; i < filled; i++)
            TRY(visit(job, (uint32_t)(first + i), window + i * words, error));
        if (rows == spectrum->test_rows.items)
            job_report(first + filled, count);
    }
    return CULPRIT_OK;
}

culprit_status spectrum_each_test(const culprit_spectrum *spectrum, row_function *visit, void *job,
                                  culprit_error *error)
{
    return visit_rows(spectrum, spectrum->test_rows.items, spectrum->tests, visit, job, error);
}

culprit_status spectrum_each_row(const culprit_spectrum *spectrum, const uint32_t *rows,
                                 size_t count, row_function *visit, void *job, culprit_error *error)
{
    if (rows)
        return visit_rows(spectrum, rows, count, visit, job, error);
    SCOPED_FREE uint32_t *all = allocate(spectrum->rows, sizeof *all);
    TRY_MEMORY(all, error);
    for (uint32_t row = 0; row < spectrum->rows; row++)
        all[row] = row;
    return visit_rows(spectrum, all, spectrum->rows, visit, job, error);
}

struct hashing {
    struct row_hash *hashes;
    size_t row_bytes;
};

static culprit_status hash_row(void *data, uint32_t number, const uint64_t *row,
                               culprit_error *error)
{
    (void)error;
    const struct hashing *job = data;
    job->hashes[number] = hash_bytes(row, job->row_bytes);
    return CULPRIT_OK;
}

culprit_status spectrum_hash_rows(struct row_hash **out, const culprit_spectrum *spectrum,
                                  culprit_error *error)
{
    SCOPED_FREE struct row_hash *hashes = allocate(spectrum->rows, sizeof *hashes);
    TRY_MEMORY(hashes, error);
    struct hashing job = {.hashes = hashes,
                          .row_bytes = words_for(spectrum->components) * sizeof(uint64_t)};
    TRY(spectrum_each_row(spectrum, NULL, 0, hash_row, &job, error));
    *out = TAKE(hashes);
    return CULPRIT_OK;
}

struct retiling {
    culprit_spectrum *copy;
    struct open_band band;
};

static void retiling_release(struct retiling *job)
{
    open_band_release(&job->band);
}

static culprit_status retile_row(void *data, uint32_t number, const uint64_t *row,
                                 culprit_error *error)
{
    (void)number;
    struct retiling *job = data;
    TRY(open_band_add(&job->band, row, error));
    return open_band_is_full(&job->band) ? open_band_close(&job->band, job->copy, error)
                                         : CULPRIT_OK;
}

culprit_status own_tiles_init(struct own_tiles *own, const culprit_spectrum *spectrum,
                              enum bands bands, culprit_error *error)
{
    own->spectrum = spectrum;
    if (!spectrum->row_places)
        return CULPRIT_OK;
    TRY_MEMORY(own->spectrum = own->copy = spectrum_new(spectrum->context, spectrum->name), error);
    own->copy->components = spectrum->components;
    TRY(bands_begin(own->copy, error));
    const size_t height = bands == BANDS_SHORT ? 64 : band_height(spectrum->components);
    SCOPED(retiling_release)
    struct retiling job = {.copy = own->copy,
                           .band = {.components = spectrum->components, .height = height}};
    TRY(spectrum_each_row(spectrum, NULL, 0, retile_row, &job, error));
    return open_band_close(&job.band, own->copy, error);
}

struct row_copy {
    uint8_t *next;
    size_t row_bytes;
};

static culprit_status copy_row(void *data, uint32_t test, const uint64_t *row, culprit_error *error)
{
    (void)test, (void)error;
    struct row_copy *copy = data;
    memcpy(copy->next, row, copy->row_bytes);
    copy->next += copy->row_bytes;
    return CULPRIT_OK;
}

culprit_status culprit_spectrum_coverage(uint8_t *rows, const culprit_spectrum *spectrum,
                                         size_t first, size_t count, culprit_error *error)
{
    TRY_GIVEN(rows, error);
    TRY_GIVEN(spectrum, error);
    if (first > spectrum->tests || count > spectrum->tests - first)
        return fail_argument(error, "%zu tests from %zu on are not among the %u of %s", count,
                             first, spectrum->tests, spectrum->name);
    struct row_copy copy = {.next = rows, .row_bytes = divide_up(spectrum->components, 8)};
    if (!count)
        return CULPRIT_OK;
    return visit_rows(spectrum, spectrum->test_rows.items + first, count, copy_row, &copy, error);
}
