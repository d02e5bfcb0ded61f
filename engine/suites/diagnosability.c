#include "engine/suites/diagnosability.h"

#include "engine/rank/counting.h"
#include "engine/spectrum/row_hash.h"
#include "engine/spectrum/rows.h"

#include <math.h>

/* A whole column is never in memory, so its hash is chained through the bands. */
static void chain_hashes(struct row_hash *hashes, const struct tile *tile, const uint64_t *payload)
{
    const size_t words = words_for(tile->rows);
    const uint64_t *column = tile_columns(tile, payload);
    struct row_hash link[2] = {0}, chained = {0};
    for (size_t c = 0; c < tile->components; c++) {
        struct row_hash *hash = &hashes[tile->first_component + c];
        const bool is_new = bit_at(payload, c);
        if (is_new) {
            link[1] = hash_bytes(column, words * sizeof *column);
            column += words;
        }
        if (is_new || compare_row_hashes(hash, &link[0]) != 0) {
            link[0] = *hash;
            chained = hash_bytes(&link[0].low, sizeof link);
        }
        *hash = chained;
    }
}

static culprit_status count_ambiguity_groups(uint64_t *out, const culprit_spectrum *spectrum,
                                             culprit_error *error)
{
    SCOPED_WORKSPACE(workspace, spectrum->context);
    SCOPED_FREE struct row_hash *hashes = allocate_zeroed(spectrum->components, sizeof *hashes);
    TRY_MEMORY(workspace && hashes, error);
    for (size_t i = 0; i < spectrum->tiles.count; i++) {
        const struct tile *tile = &spectrum->tiles.items[i];
        const uint64_t *payload;
        TRY(spectrum->source->fetch(spectrum->source, tile, workspace, &payload, error));
        chain_hashes(hashes, tile, payload);
    }
    *out = count_different_hashes(hashes, spectrum->components);
    return CULPRIT_OK;
}

static double share(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

culprit_status diagnosability_of(struct diagnosability *out, const culprit_spectrum *spectrum,
                                 culprit_error *error)
{
    SCOPED(weights_release) struct weights weights = {0};
    SCOPED(culprit_counts_drop) culprit_counts *counts = NULL;
    TRY(weights_init(&weights, spectrum, NULL, 0, CULPRIT_DEDUP_NONE, error));
    TRY(count_weighted(&counts, spectrum, &weights, 1, error));
    *out = (struct diagnosability){0};
    SCOPED_OWN_TILES(own);
    TRY(own_tiles_init(&own, spectrum, BANDS_SHORT, error));
    TRY(count_ambiguity_groups(&out->ambiguity_groups, own.spectrum, error));

    const uint64_t tests = spectrum->tests;
    uint64_t hits = 0, unlike_pairs = 0;
    for (size_t class = 0; class < counts->classes.count; class ++)
        hits += counts->classes.sizes[class] * (uint64_t)(counts->ef[class] + counts->ep[class]);
    for (size_t row = 0; row < spectrum->rows; row++) {
        const uint64_t alike = weights.failing[row] + weights.passing[row];
        unlike_pairs += alike * (tests - alike);
        out->distinct_tests += (weights.failing[row] > 0) + (uint64_t)(weights.passing[row] > 0);
    }
    out->density = share((double)hits, (double)tests * spectrum->components);
    out->diversity = share((double)unlike_pairs, (double)tests * ((double)tests - 1));
    out->uniqueness = share((double)out->ambiguity_groups, spectrum->components);
    out->ddu = (1 - fabs(1 - 2 * out->density)) * out->diversity * out->uniqueness;
    return CULPRIT_OK;
}
