#include "io/store/verify.h"

#include "engine/spectrum/rows.h"
#include "io/store/pages.h"

static bool rows_are_in_order_of_first_use(const culprit_spectrum *spectrum)
{
    uint32_t seen = 0;
    for (size_t test = 0; test < spectrum->tests; test++) {
        if (spectrum->test_rows.items[test] > seen)
            return false;
        seen += spectrum->test_rows.items[test] == seen;
    }
    return true;
}

static bool padding_is_zero(const struct tile *tile, const uint64_t *payload)
{
    const size_t words = words_for(tile->rows);
    uint64_t last_words = 0;
    for (size_t c = 1; c <= tile->columns; c++)
        last_words |= tile_columns(tile, payload)[c * words - 1];
    return last_words <= UINT64_MAX >> (64 * words - tile->rows);
}

/* Damage to a family's other bands does not harm a version. */
static bool has_row_in(const culprit_spectrum *spectrum, const struct tile *band)
{
    for (size_t row = 0; spectrum->row_places && row < spectrum->rows; row++)
        if (spectrum->row_places[row] - band->first_row < band->rows)
            return true;
    return !spectrum->row_places;
}

static culprit_status verify_tiles(const struct store *store, const culprit_spectrum *spectrum,
                                   culprit_error *error)
{
    SCOPED_WORKSPACE(workspace, spectrum->context);
    TRY_MEMORY(workspace, error);
    bool is_used = false;
    for (size_t i = 0; i < spectrum->tiles.count; i++) {
        const struct tile *tile = &spectrum->tiles.items[i];
        if (!tile->first_component)
            is_used = has_row_in(spectrum, tile);
        if (!is_used)
            continue;
        const uint64_t *payload;
        TRY(spectrum->source->fetch(spectrum->source, tile, workspace, &payload, error));
        if (!padding_is_zero(tile, payload))
            return fail_damaged(store, spectrum->name, DATASET_BITS,
                                "a column has bits past its last row", error);
    }
    return CULPRIT_OK;
}

struct edit_check {
    const struct store *store;
    const culprit_spectrum *spectrum;
    size_t next;
};

/* Counting takes an edit's value on trust. */
static culprit_status check_edits(void *data, uint32_t number, const uint64_t *row,
                                  culprit_error *error)
{
    struct edit_check *job = data;
    const cell_edit_list *edits = &job->spectrum->edits;
    for (; job->next < edits->count && edits->items[job->next].row == number; job->next++) {
        const struct cell_edit *edit = &edits->items[job->next];
        for (size_t c = edit->start; c < edit->start + edit->length; c++)
            if (bit_at(row, c) != edit->value)
                return fail_damaged(job->store, job->spectrum->name, DATASET_EDITS,
                                    "an edit does not change its parent", error);
    }
    return CULPRIT_OK;
}

culprit_status store_verify(const struct store *store, const culprit_spectrum *spectrum,
                            culprit_error *error)
{
    if (!rows_are_in_order_of_first_use(spectrum))
        return fail_damaged(store, spectrum->name, DATASET_TEST_ROWS,
                            "rows are not numbered in order of first use", error);
    TRY(verify_tiles(store, spectrum, error));
    struct edit_check check = {.store = store, .spectrum = spectrum};
    if (spectrum->edits.count)
        TRY(spectrum_each_row(spectrum, NULL, 0, check_edits, &check, error));

    SCOPED_FREE struct row_hash *hashes = NULL;
    TRY(spectrum_hash_rows(&hashes, spectrum, error));
    if (count_different_hashes(hashes, spectrum->rows) != spectrum->rows)
        return fail_damaged(store, spectrum->name, DATASET_BITS, "two rows are equal", error);
    return CULPRIT_OK;
}
