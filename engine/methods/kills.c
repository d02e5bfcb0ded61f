#include "engine/methods/kills.h"

#include <math.h>

static culprit_status score_by_line(struct scoring *scoring, const double *of_line,
                                    culprit_error *error)
{
    const culprit_spectrum *spectrum = scoring->counts->spectrum;
    SCOPED_FREE double *values = allocate(spectrum->components, sizeof *values);
    TRY_MEMORY(values, error);
    for (size_t c = 0; c < spectrum->components; c++) {
        const uint32_t line = spectrum->supplement.line_of_component[c];
        values[c] = line == NO_INDEX ? -INFINITY : of_line[line];
    }
    return scoring_set_scores(scoring, values, error);
}

culprit_status score_by_metallaxis(struct scoring *scoring, const struct technique *technique,
                                   struct view view, culprit_error *error)
{
    const struct supplement *kills = &view.counts->spectrum->supplement;
    SCOPED_FREE double *best = allocate(kills->mutated_lines, sizeof *best);
    TRY_MEMORY(best, error);
    for (size_t line = 0; line < kills->mutated_lines; line++)
        best[line] = -INFINITY;
    for (size_t i = 0; i < kills->mutants.count; i++) {
        const struct mutant_effect *mutant = &kills->mutants.items[i];
        const culprit_tally tally = {.ef = mutant->changed,
                                     .ep = mutant->broken,
                                     .nf = kills->failing - mutant->changed,
                                     .np = kills->passing - mutant->broken};
        best[mutant->line] = fmax(best[mutant->line], culprit_score(technique->formula, tally));
    }
    return score_by_line(scoring, best, error);
}

/* A score is one fraction of whole numbers, so that lines tie exactly when they should. */
culprit_status score_by_muse(struct scoring *scoring, const struct technique *technique,
                             struct view view, culprit_error *error)
{
    (void)technique;
    const struct supplement *kills = &view.counts->spectrum->supplement;
    SCOPED_FREE double *scores = allocate_zeroed(kills->mutated_lines, sizeof *scores);
    SCOPED_FREE uint32_t *mutants = allocate_zeroed(kills->mutated_lines, sizeof *mutants);
    TRY_MEMORY(scores && mutants, error);
    double all_mended = 0, all_broken = 0;
    for (size_t i = 0; i < kills->mutants.count; i++) {
        all_mended += kills->mutants.items[i].mended;
        all_broken += kills->mutants.items[i].broken;
    }
    all_broken = MAX(all_broken, 1);
    for (size_t i = 0; i < kills->mutants.count; i++) {
        const struct mutant_effect *mutant = &kills->mutants.items[i];
        scores[mutant->line] += mutant->mended * all_broken - mutant->broken * all_mended;
        mutants[mutant->line]++;
    }
    for (size_t line = 0; line < kills->mutated_lines; line++)
        scores[line] /= all_broken * MAX(mutants[line], 1);
    return score_by_line(scoring, scores, error);
}
