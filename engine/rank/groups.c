#include "engine/rank/groups.h"

culprit_status find_best_members(uint32_t *best, const culprit_spectrum *spectrum,
                                 struct scores *scores, culprit_error *error)
{
    const struct classes *classes = scores->classes;
    SCOPED_FREE uint32_t *best_classes = allocate(spectrum->groups->components, sizeof(uint32_t));
    TRY_MEMORY(best_classes, error);
    memset(best_classes, 0xff, spectrum->groups->components * sizeof *best_classes);
    for (size_t run = 0; run < classes->runs; run++) {
        const uint32_t class = classes->run_classes[run];
        for (uint32_t c = classes->run_starts[run]; c < classes->run_starts[run + 1]; c++) {
            const uint32_t group = spectrum->group_of[c], held = best_classes[group];
            if (held == NO_INDEX || (held != class && scores_compare(scores, class, held) > 0)) {
                best_classes[group] = class;
                best[group] = c;
            }
        }
    }
    return CULPRIT_OK;
}

culprit_status counts_of_groups(culprit_counts **out, const culprit_counts *counts,
                                const uint32_t *best, culprit_error *error)
{
    const culprit_spectrum *groups = counts->spectrum->groups;
    SCOPED_FREE uint64_t *steps = allocate(groups->components, sizeof *steps);
    TRY_MEMORY(steps, error);
    uint64_t previous = 0;
    for (size_t group = 0; group < groups->components; group++) {
        const culprit_tally tally = culprit_counts_tally(counts, best[group]);
        steps[group] = tally_key(tally.ef, tally.ep) - previous;
        previous += steps[group];
    }
    const struct counted counted = {
        .failing = counts->failing, .passing = counts->passing, .steps = steps};
    return counts_of_components(out, groups, counted, error);
}
