#include "engine/methods/mutation.h"

struct standing {
    uint32_t repair, place, component;
};

static int compare_standings(const void *left, const void *right)
{
    const struct standing *a = left, *b = right;
    if (a->repair != b->repair)
        return COMPARE(b->repair, a->repair);
    return COMPARE(a->place, b->place);
}

culprit_status order_by_mutants(struct scoring *scoring, const struct technique *technique,
                                struct view view, culprit_error *error)
{
    (void)technique;
    const struct measurements *measurements = &view.counts->spectrum->measurements;
    const size_t count = view.counts->classes.components;
    SCOPED_FREE uint32_t *places = allocate_zeroed(count, sizeof *places);
    SCOPED_FREE struct standing *standings = allocate(count, sizeof *standings);
    TRY_MEMORY(places && standings, error);
    TRY(scoring_find_places(places, scoring, error));
    for (uint32_t c = 0; c < count; c++)
        standings[c] = (struct standing){.place = places[c], .component = c};
    for (size_t i = 0; i < measurements->all.count; i++)
        if (measurements->all.items[i].measure == MEASURE_REPAIR)
            standings[measurements->all.items[i].component].repair =
                measurements->all.items[i].value;
    sort_array(standings, count, sizeof *standings, compare_standings);

    uint32_t place = 0;
    for (size_t i = 0; i < count; i++) {
        if (i && compare_standings(&standings[i - 1], &standings[i]) != 0)
            place++;
        places[standings[i].component] = place;
    }
    return scoring_set_order(scoring, places, error);
}

culprit_status notes_of_mutants(struct notes *notes, const culprit_spectrum *spectrum,
                                culprit_error *error)
{
    const struct measurements *measurements = &spectrum->measurements;
    TRY(notes_init(notes, spectrum->components, error));
    TRY_MEMORY(names_add_all(&notes->texts, &measurements->notes), error);
    for (uint32_t i = 0; i < measurements->all.count; i++)
        if (measurements->all.items[i].measure == MEASURE_REPAIR)
            notes->of_component[measurements->all.items[i].component] = i;
    return CULPRIT_OK;
}
