#include "engine/rank/counts.h"

culprit_status counts_of_items(culprit_counts **out, const struct kernel *kernel, size_t items,
                               struct counted counted, culprit_error *error)
{
    SCOPED(culprit_counts_drop) culprit_counts *counts = allocate_zeroed(1, sizeof *counts);
    TRY_MEMORY(counts, error);
    counts->kernel = kernel;
    counts->failing = counted.failing;
    counts->passing = counted.passing;
    TRY(classes_from_steps(&counts->classes, counted.steps, items, error));

    const size_t lanes = counts->classes.lanes;
    counts->ef = allocate_aligned(4 * lanes * sizeof(double));
    TRY_MEMORY(counts->ef, error);
    counts->ep = counts->ef + lanes;
    counts->nf = counts->ep + lanes;
    counts->np = counts->nf + lanes;
    for (size_t i = 0; i < lanes; i++) {
        const uint64_t key = counted.steps[i < counts->classes.count ? i : 0];
        const uint32_t ef = (uint32_t)(key >> FAILING_SHIFT), ep = (uint32_t)key;
        counts->ef[i] = ef;
        counts->ep[i] = ep;
        counts->nf[i] = counts->failing - ef;
        counts->np[i] = counts->passing - ep;
    }
    *out = TAKE(counts);
    return CULPRIT_OK;
}

culprit_status counts_of_components(culprit_counts **out, const culprit_spectrum *spectrum,
                                    struct counted counted, culprit_error *error)
{
    SCOPED(culprit_counts_drop) culprit_counts *counts = NULL;
    TRY(counts_of_items(&counts, spectrum->context->kernel, spectrum->components, counted, error));
    counts->spectrum = spectrum;
    TRY(classes_add_faults(&counts->classes, &spectrum->faults, error));
    *out = TAKE(counts);
    return CULPRIT_OK;
}

void culprit_counts_free(culprit_counts *counts)
{
    if (!counts)
        return;
    free(counts->ef);
    classes_release(&counts->classes);
    free(counts);
}

culprit_tally culprit_counts_tally(const culprit_counts *counts, size_t component)
{
    if (!counts || component >= counts->classes.components)
        return (culprit_tally){0};
    return counts_class_tally(counts, class_of(&counts->classes, component));
}

void culprit_counts_tallies(culprit_tally *tallies, const culprit_counts *counts)
{
    for (size_t c = 0; tallies && counts && c < counts->classes.components; c++)
        tallies[c] = culprit_counts_tally(counts, c);
}
