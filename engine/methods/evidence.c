#include "engine/methods/evidence.h"

#include <math.h>

/* Evidence that adds less than this to a score is not given as a reason. It is a factor of 1.5. */
#define LEAST_REASON 0.4
enum { REASONS_MAX = 3 };

/* Gives each candidate minus the logarithm of the mean of its tie's ranks, among the candidates. */
static culprit_status measure_formula(struct scoring *scoring, culprit_error *error)
{
    const struct classes *classes = scoring->shown->classes;
    const struct candidates *candidates = &scoring->candidates;
    SCOPED_FREE uint32_t *sorted = allocate(classes->count, sizeof *sorted);
    SCOPED_FREE float *of_class = allocate(classes->count, sizeof *of_class);
    TRY_MEMORY(sorted && of_class, error);
    size_t count = 0;
    for (uint32_t class = 0; class < classes->count; class ++)
        if (scoring->counts->ef[class] > 0)
            sorted[count++] = class;
    scores_sort(scoring->shown, sorted, count);
    uint64_t above = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        uint64_t tied = 0;
        while (end < count && scores_compare(scoring->shown, sorted[first], sorted[end]) == 0)
            tied += classes->sizes[sorted[end++]];
        for (size_t i = first; i < end; i++)
            of_class[sorted[i]] = (float)-log((double)above + ((double)tied + 1) / 2);
        above += tied;
    }
    float *values = feature_values(&scoring->features, FEATURE_FORMULA);
    for (size_t i = 0, run = 0; i < candidates->components.count; i++) {
        while (classes->run_starts[run + 1] <= candidates->components.items[i])
            run++;
        values[i] = of_class[classes->run_classes[run]];
    }
    return CULPRIT_OK;
}

/* All but the formula's are the same for every technique of a view. */
culprit_status scoring_measure_features(struct scoring *scoring, const struct technique *technique,
                                        culprit_error *error)
{
    if (scoring->measured != scoring->counts) {
        candidates_release(&scoring->candidates);
        feature_table_release(&scoring->features);
        TRY(candidates_find(&scoring->candidates, scoring->counts, &technique->sources, error));
        TRY(feature_table_init(&scoring->features, &scoring->candidates, error));
        scoring->measured = scoring->counts;
    }
    return measure_formula(scoring, error);
}

culprit_status scoring_take_example(struct example *example, struct scoring *scoring,
                                    culprit_error *error)
{
    const struct faults *faults = &scoring->counts->spectrum->faults;
    SCOPED_FREE bool *is_faulty = allocate_zeroed(scoring->features.count, sizeof *is_faulty);
    TRY_MEMORY(is_faulty, error);
    for (size_t i = 0; i < faults->places.count; i++) {
        const uint32_t index =
            candidate_of(&scoring->candidates, faults->places.items[i].component);
        if (index != NO_INDEX)
            is_faulty[index] = true;
    }
    if (!memchr(is_faulty, true, scoring->features.count))
        return CULPRIT_OK;
    *example = (struct example){.table = scoring->features, .is_faulty = TAKE(is_faulty)};
    scoring->features = (struct feature_table){0};
    scoring->measured = NULL;
    return CULPRIT_OK;
}

static const struct model *model_for(const struct technique *technique, const char *program)
{
    const struct model_choice *choice = technique->models;
    const uint32_t number = name_set_find(&choice->programs, span_of(program));
    return number == NAME_NOT_FOUND ? &choice->usual : &choice->of_program.items[number];
}

/* The weightiest first. */
static void put_reasons(struct buffer *out, const struct scoring *scoring,
                        const struct model *model, size_t index)
{
    const struct candidates *candidates = &scoring->candidates;
    bool is_told[FEATURES] = {0};
    for (size_t told = 0; told < REASONS_MAX; told++) {
        size_t best = FEATURES;
        double most = LEAST_REASON;
        for (size_t f = 0; f < FEATURES; f++) {
            const double gain = model->weights[f] * feature_values(&scoring->features, f)[index];
            if (!is_told[f] && (features[f]->reason || features[f]->explain) && gain > most) {
                best = f;
                most = gain;
            }
        }
        if (best == FEATURES)
            break;
        for (size_t f = 0; f < FEATURES; f++)
            is_told[f] |=
                f == best || (features[f]->reason &&
                              span_is(span_of(features[best]->reason), features[f]->reason));
        buffer_append_text(out, out->size ? "; " : "");
        if (features[best]->explain)
            features[best]->explain(out, candidates, index);
        else
            buffer_append_text(out, features[best]->reason);
    }
    const culprit_tally tally =
        culprit_counts_tally(scoring->counts, candidates->components.items[index]);
    buffer_append_text(out, out->size ? "; " : "");
    if (tally.ep)
        buffer_printf(out, "run by %u failing and %u passing test%s", (unsigned)tally.ef,
                      (unsigned)tally.ep, plural(tally.ep));
    else
        buffer_append_text(out, "run only by failing tests");
}

static culprit_status write_reasons(struct scoring *scoring, const struct model *model,
                                    culprit_error *error)
{
    struct notes *notes = &scoring->own_notes;
    SCOPED_BUFFER(text);
    TRY(notes_init(notes, scoring->counts->classes.components, error));
    for (uint32_t i = 0; i < scoring->features.count; i++) {
        text.size = 0;
        put_reasons(&text, scoring, model, i);
        notes->of_component[scoring->candidates.components.items[i]] = i;
        TRY_MEMORY(!text.failed && names_add(&notes->texts, buffer_span(&text)), error);
    }
    scoring->notes = notes;
    return CULPRIT_OK;
}

static bool has_evidence(const struct feature_table *table, const struct model *model)
{
    for (size_t f = FEATURE_FORMULA + 1; f < FEATURES; f++)
        if (table->is_present[f] && model->weights[f] != 0)
            return true;
    return false;
}

static culprit_status set_order(struct scoring *scoring, const double *scores, culprit_error *error)
{
    const struct classes *classes = scoring->shown->classes;
    const struct candidates *candidates = &scoring->candidates;
    SCOPED_FREE double *of_class = allocate(classes->count, sizeof *of_class);
    SCOPED_FREE uint32_t *sorted = allocate(classes->count, sizeof *sorted);
    SCOPED_FREE double *values = allocate(classes->components, sizeof *values);
    TRY_MEMORY(of_class && sorted && values, error);
    double lowest = 0;
    for (size_t i = 0; i < candidates->components.count; i++)
        lowest = MIN(lowest, scores[i]);
    for (uint32_t class = 0; class < classes->count; class ++)
        sorted[class] = class;
    scores_sort(scoring->shown, sorted, classes->count);
    for (size_t i = 0; i < classes->count; i++) {
        lowest -= !i || scores_compare(scoring->shown, sorted[i - 1], sorted[i]) != 0;
        of_class[sorted[i]] = lowest;
    }
    for (size_t run = 0; run < classes->runs; run++)
        for (size_t c = classes->run_starts[run]; c < classes->run_starts[run + 1]; c++)
            values[c] = of_class[classes->run_classes[run]];
    for (size_t i = 0; i < candidates->components.count; i++)
        values[candidates->components.items[i]] = scores[i];
    scoring->order = &scoring->given.scores;
    return given_scores_set(&scoring->given, candidates->spectrum, values, error);
}

culprit_status order_by_evidence(struct scoring *scoring, const struct technique *technique,
                                 struct view view, culprit_error *error)
{
    const struct model *model = model_for(technique, view.counts->spectrum->program);
    TRY(scoring_measure_features(scoring, technique, error));
    if (technique->tests_named)
        TRY(write_reasons(scoring, model, error));
    if (!has_evidence(&scoring->features, model))
        return CULPRIT_OK;
    SCOPED_FREE double *scores = allocate(scoring->features.count, sizeof *scores);
    TRY_MEMORY(scores, error);
    model_score(scores, model, &scoring->features);
    return set_order(scoring, scores, error);
}
