#include "engine/methods/method.h"

#include "engine/methods/evidence.h"
#include "engine/methods/kills.h"
#include "engine/methods/mutation.h"
#include "engine/methods/reduce.h"
#include "engine/rank/groups.h"
#include "engine/spectrum/warnings.h"

static culprit_status call_score_function(struct scoring *scoring,
                                          const struct technique *technique, struct view view,
                                          culprit_error *error)
{
    const culprit_spectrum *spectrum = view.counts->spectrum;
    SCOPED_FREE double *values = allocate_zeroed(spectrum->components, sizeof *values);
    TRY_MEMORY(values, error);
    /* In case the function fails without a word. */
    culprit_error reason = {.message = "the score function failed"};
    const culprit_status status =
        technique->score(technique->score_data, spectrum, view.counts, values, &reason);
    if (status != CULPRIT_OK)
        return fail(error, status, "version %s: %s", spectrum->name, reason.message);
    return scoring_set_scores(scoring, values, error);
}

static culprit_status take_scores_of_file(struct scoring *scoring,
                                          const struct technique *technique, struct view view,
                                          culprit_error *error)
{
    const struct supplement *supplement = &view.counts->spectrum->supplement;
    return scoring_set_scores(scoring, supplement->scores.items[technique->score_file], error);
}

const struct method method_plain = {.name = "plain", .needs = NEEDS_FORMULA};

const struct method method_reduce = {
    .name = "reduce",
    .needs = NEEDS_FORMULA | NEEDS_OWN_COVERAGE,
    .note_title = "explains",
    .score = order_by_reduction,
};

const struct method method_evidence = {
    .name = "evidence",
    .needs = NEEDS_FORMULA | NEEDS_MODEL,
    .note_title = "why",
    .score = order_by_evidence,
};

/* Its mutants are among the evidence by the time that it ranks. */
const struct method method_mutation = {
    .name = "mutation",
    .needs = NEEDS_FORMULA | NEEDS_MODEL | NEEDS_OWN_COVERAGE | NEEDS_MUTANTS,
    .note_title = "why",
    .score = order_by_evidence,
};

/* For measuring what mutants are worth by themselves. */
const struct method method_mutants_alone = {
    .name = "mutants",
    .needs = NEEDS_FORMULA | NEEDS_OWN_COVERAGE | NEEDS_MUTANTS,
    .score = order_by_mutants,
};

const struct method method_own_scores = {
    .name = "scores",
    .needs = NEEDS_SCORE_FUNCTION,
    .score = call_score_function,
};

const struct method method_scores_of_file = {.name = "scores", .score = take_scores_of_file};

static const struct method method_metallaxis = {
    .name = "metallaxis",
    .needs = NEEDS_FORMULA | NEEDS_KILLS,
    .score = score_by_metallaxis,
};

static const struct method method_muse = {
    .name = "muse",
    .needs = NEEDS_KILLS,
    .score = score_by_muse,
};

static const struct method *const methods[METHODS] = {&method_plain,      &method_reduce,
                                                      &method_evidence,   &method_mutation,
                                                      &method_metallaxis, &method_muse};

culprit_status method_find(const struct method **out, struct span name, unsigned available,
                           culprit_error *error)
{
    SCOPED_BUFFER(choices);
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        if (methods[i]->needs & ~available)
            continue;
        *out = methods[i];
        if (span_is_caseless(name, methods[i]->name))
            return CULPRIT_OK;
        buffer_printf(&choices, "%s%s", choices.size ? "|" : "", methods[i]->name);
    }
    return fail_argument(error, "`method` takes %s, not '%.*s'", buffer_text(&choices),
                         SPAN_ARGS(name));
}

static culprit_status score_by_formula(struct scoring *scoring, const culprit_formula *formula,
                                       culprit_error *error)
{
    scoring->shown = scoring->order = &scoring->scorer.scores;
    return scorer_run(&scoring->scorer, scoring->counts, formula, error);
}

static culprit_status move_notes_to_groups(struct scoring *scoring, const uint32_t *best,
                                           size_t groups, culprit_error *error)
{
    uint32_t *of_group = allocate(groups, sizeof *of_group);
    TRY_MEMORY(of_group, error);
    for (size_t group = 0; group < groups; group++)
        of_group[group] = scoring->own_notes.of_component[best[group]];
    free(scoring->own_notes.of_component);
    scoring->own_notes.of_component = of_group;
    return CULPRIT_OK;
}

/* A function or a file gets all that its best line has. */
static culprit_status score_groups(struct scoring *scoring, const struct technique *technique,
                                   culprit_error *error)
{
    const culprit_spectrum *groups = scoring->counts->spectrum->groups;
    const bool is_reordered = scoring->order == &scoring->given.scores;
    const bool shows_formula = scoring->shown == &scoring->scorer.scores;
    SCOPED_FREE uint32_t *best = allocate(groups->components, sizeof *best);
    SCOPED_FREE double *values = allocate(groups->components, sizeof *values);
    TRY_MEMORY(best && values, error);
    TRY(find_best_members(best, scoring->counts->spectrum, scoring->order, error));
    for (size_t group = 0; is_reordered && group < groups->components; group++)
        values[group] = scoring->order->values[class_of(scoring->order->classes, best[group])];
    if (scoring->notes)
        TRY(move_notes_to_groups(scoring, best, groups->components, error));

    culprit_counts_free(TAKE(scoring->group_counts));
    TRY(counts_of_groups(&scoring->group_counts, scoring->counts, best, error));
    scoring->counts = scoring->group_counts;
    if (shows_formula)
        TRY(score_by_formula(scoring, technique->formula, error));
    if (!is_reordered)
        return CULPRIT_OK;
    scoring->order = &scoring->given.scores;
    return given_scores_set(&scoring->given, groups, values, error);
}

culprit_status technique_score(struct scoring *scoring, const struct technique *technique,
                               struct view view, culprit_error *error)
{
    const struct method *method = technique->method;
    scoring->counts = view.counts;
    scoring->notes = NULL;
    scoring->stopped_early = false;
    if (method->needs & NEEDS_FORMULA)
        TRY(score_by_formula(scoring, technique->formula, error));
    if (method->score)
        TRY(method->score(scoring, technique, view, error));
    return view.counts->spectrum->groups ? score_groups(scoring, technique, error) : CULPRIT_OK;
}

culprit_status scoring_place_faults(struct placement *out, struct scoring *scoring,
                                    enum ranks ranks, culprit_error *error)
{
    TRY(place_faults(out, scoring->order, ranks, error));
    /* An order has no zero, so the formula still says how many components score above that. */
    if (scoring->shown != scoring->order)
        out->positive = (uint32_t)scores_census(scoring->shown, 0).positive;
    return CULPRIT_OK;
}

culprit_status warn_of_early_stop(culprit_spectrum *spectrum, uint32_t unexplained,
                                  culprit_error *error)
{
    if (!unexplained)
        return spectrum_warn(
            spectrum, error,
            "reduction stopped early, at its limit of %d scorings; the first "
            "suspects explain every failure, and the last keep the formula's order",
            REDUCTION_SCORINGS_MAX);
    return spectrum_warn(spectrum, error,
                         "reduction stopped early, at its limit of %d scorings, with %u failing "
                         "tests unexplained; the other suspects keep the formula's order. Fewer "
                         "tests or components would let it finish",
                         REDUCTION_SCORINGS_MAX, unexplained);
}
