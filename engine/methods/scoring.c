#include "engine/methods/scoring.h"

culprit_status notes_init(struct notes *notes, size_t components, culprit_error *error)
{
    notes_release(notes);
    notes->of_component = allocate(components, sizeof *notes->of_component);
    TRY_MEMORY(notes->of_component, error);
    for (size_t c = 0; c < components; c++)
        notes->of_component[c] = NO_INDEX;
    return CULPRIT_OK;
}

void notes_release(struct notes *notes)
{
    free(TAKE(notes->of_component));
    names_release(&notes->texts);
}

void scoring_release(struct scoring *scoring)
{
    scorer_release(&scoring->scorer);
    culprit_counts_free(scoring->group_counts);
    given_scores_release(&scoring->given);
    notes_release(&scoring->own_notes);
    candidates_release(&scoring->candidates);
    feature_table_release(&scoring->features);
}

culprit_status scoring_set_scores(struct scoring *scoring, const double *values,
                                  culprit_error *error)
{
    scoring->shown = scoring->order = &scoring->given.scores;
    return given_scores_set(&scoring->given, scoring->counts->spectrum, values, error);
}

culprit_status scoring_find_places(uint32_t *places, struct scoring *scoring, culprit_error *error)
{
    SCOPED(culprit_ranking_drop) culprit_ranking *ranking = NULL;
    TRY(ranking_from_scores(&ranking, scoring->shown, error));
    ranking_find_places(places, ranking);
    return CULPRIT_OK;
}

culprit_status scoring_set_order(struct scoring *scoring, const uint32_t *places,
                                 culprit_error *error)
{
    const culprit_spectrum *spectrum = scoring->counts->spectrum;
    SCOPED_FREE double *values = allocate(spectrum->components, sizeof *values);
    TRY_MEMORY(values, error);
    for (size_t c = 0; c < spectrum->components; c++)
        values[c] = -(double)places[c];
    scoring->order = &scoring->given.scores;
    return given_scores_set(&scoring->given, spectrum, values, error);
}
