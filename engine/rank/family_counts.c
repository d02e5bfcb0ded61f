#include "engine/rank/family_counts.h"

#include "engine/rank/counts.h"

/* A smaller matrix is counted as soon as the differences are found. */
enum { CELLS_WORTH_KEEPING = 1 << 21 };

/* Differences are counted a word of rows at a time, so they must be few. */
enum { ROWS_PER_DIFFERENCE = 64 };

static bool is_kept_for(const struct kept_counts *kept, const culprit_spectrum *spectrum)
{
    return kept->steps && kept->owner == spectrum->source->owner &&
           kept->family == spectrum->source->family && kept->rows == spectrum->tiled_rows &&
           kept->components == spectrum->components;
}

/* Replaces `passing` by what all the tests have more than the kept weights, if that is little. */
static bool take_differences(uint32_t *passing, uint32_t *removed, const uint32_t *failing,
                             const struct kept_counts *kept, const culprit_spectrum *spectrum)
{
    size_t differences = 0;
    for (size_t row = 0; row < kept->rows; row++)
        differences += passing[row] + failing[row] != kept->weights[row];
    if (differences > spectrum->rows / ROWS_PER_DIFFERENCE)
        return false;
    for (size_t row = 0; row < kept->rows; row++) {
        const uint32_t all = passing[row] + failing[row], shared = MIN(all, kept->weights[row]);
        passing[row] = all - shared;
        removed[row] = kept->weights[row] - shared;
    }
    return true;
}

culprit_status family_pass_begin(struct family_pass *pass, struct tiled_weights *tiled,
                                 const culprit_spectrum *spectrum, const struct weights *weights,
                                 size_t count, culprit_error *error)
{
    const size_t rows = spectrum->tiled_rows;
    pass->spectrum = spectrum;
    TRY_MEMORY(pass->placed = allocate_zeroed(3 * count * rows, sizeof *pass->placed), error);
    if (count <= KEPT_COUNTS && spectrum_cells(spectrum) >= CELLS_WORTH_KEEPING)
        TRY_MEMORY(pass->workspace = workspace_take(spectrum->context), error);
    for (size_t i = 0; i < count; i++) {
        uint32_t *failing = pass->placed + 3 * i * rows, *passing = failing + rows,
                 *removed = passing + rows;
        /* An edited row counts as its parent. */
        for (size_t row = 0; row < spectrum->rows; row++) {
            failing[spectrum->row_places[row]] += weights[i].failing[row];
            passing[spectrum->row_places[row]] += weights[i].passing[row];
        }
        const struct kept_counts *kept = pass->workspace ? &pass->workspace->kept_counts[i] : NULL;
        const bool is_relative = kept && is_kept_for(kept, spectrum) &&
                                 take_differences(passing, removed, failing, kept, spectrum);
        tiled[i] = (struct tiled_weights){
            .failing = failing, .passing = passing, .removed = is_relative ? removed : NULL};
    }
    return CULPRIT_OK;
}

/* Either half of a step may be negative, and the lower one then borrows from the upper. */
static int32_t failing_step(uint64_t step)
{
    return (int32_t)((step + ((uint64_t)1 << (FAILING_SHIFT - 1))) >> FAILING_SHIFT);
}

static void keep_counts(struct kept_counts *kept, const culprit_spectrum *spectrum,
                        const struct tiled_weights *tiled, const uint64_t *steps)
{
    const size_t rows = spectrum->tiled_rows, components = spectrum->components;
    free(kept->steps);
    *kept = (struct kept_counts){
        .owner = spectrum->source->owner,
        .family = spectrum->source->family,
        .rows = rows,
        .components = components,
        .steps = allocate(components + rows, sizeof(int32_t)),
    };
    if (!kept->steps)
        return;
    kept->weights = (uint32_t *)kept->steps + components;
    for (size_t c = 0; c < components; c++)
        kept->steps[c] = failing_step(steps[c]) + (int32_t)steps[c];
    for (size_t row = 0; row < rows; row++)
        kept->weights[row] = tiled->failing[row] + tiled->passing[row];
}

static void count_edits(uint64_t *steps, const cell_edit_list *edits, const struct weights *weights)
{
    for (size_t i = 0; i < edits->count; i++) {
        const struct cell_edit *edit = &edits->items[i];
        const uint64_t weight = tally_key(weights->failing[edit->row], weights->passing[edit->row]);
        const uint64_t step = edit->value ? weight : -weight;
        steps[edit->start] += step;
        steps[edit->start + edit->length] -= step;
    }
}

void family_pass_finish(const struct family_pass *pass, size_t weighting,
                        const struct tiled_weights *tiled, const struct weights *weights,
                        uint64_t *steps)
{
    struct kept_counts *kept = pass->workspace ? &pass->workspace->kept_counts[weighting] : NULL;
    if (kept && tiled->removed) {
        const int32_t *kept_steps = kept->steps;
        for (size_t c = 0, components = kept->components; c < components; c++)
            steps[c] += (uint64_t)((int64_t)kept_steps[c] - failing_step(steps[c]));
    } else if (kept) {
        keep_counts(kept, pass->spectrum, tiled, steps);
    }
    count_edits(steps, &pass->spectrum->edits, weights);
}

void family_pass_release(struct family_pass *pass)
{
    workspace_return(&pass->workspace);
    free(pass->placed);
}
