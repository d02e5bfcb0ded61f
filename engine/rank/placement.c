#include "engine/rank/placement.h"

#include "engine/rank/scorer.h"

culprit_outcome outcome_of(const culprit_spectrum *spectrum)
{
    if (!spectrum->failing)
        return CULPRIT_NO_FAILING_TEST;
    if (!spectrum->faults.count)
        return CULPRIT_NO_KNOWN_FAULT;
    return spectrum->faults.places.count ? CULPRIT_RANKED : CULPRIT_FAULT_NOT_IN_SPECTRUM;
}

static culprit_status find_dense_rank(uint32_t *out, struct scores *scores, uint32_t class,
                                      culprit_error *error)
{
    TRY_MEMORY(vector_reserve(&scores->order, scores->classes->count), error);
    uint32_t *higher = scores->order.items;
    size_t count = 0;
    for (uint32_t other = 0; other < scores->classes->count; other++)
        if (scores_compare(scores, other, class) > 0)
            higher[count++] = other;
    scores_sort(scores, higher, count);
    *out = 1;
    for (size_t i = 0; i < count; i++)
        *out += i == 0 || scores_compare(scores, higher[i - 1], higher[i]) != 0;
    return CULPRIT_OK;
}

/* A fault's best class, and how many of its components tie with that. */
struct fault_best {
    uint32_t class, components;
};

static int compare_faults(const void *left, const void *right, void *scores)
{
    const struct fault_best *a = left, *b = right;
    if (!a->components || !b->components)
        return COMPARE(!a->components, !b->components);
    return scores_compare(scores, b->class, a->class);
}

/* The table below has faults * components cells, and takes `components` times that to fill. */
#define TIE_WORK_MAX 1e7

/* For faults that share a tie, positions[j] becomes the expected position, among their components
 * in random order, of the one that reveals the (j + 1)-th fault. */
static culprit_status expect_positions(const struct fault_best *faults, size_t count, size_t total,
                                       double *positions, culprit_error *error)
{
    if (count == 1 || total == count || (double)count * (double)(total * total) > TIE_WORK_MAX) {
        /* Exact for one fault, or one component each. Past the limit it errs early. */
        for (size_t j = 0; j < count; j++)
            positions[j] = (double)(j + 1);
        return CULPRIT_OK;
    }
    /* ways[n][j]: the sets of n components that touch exactly j faults. */
    SCOPED_FREE long double *cells = allocate_zeroed((total + 1) * (count + 1), sizeof *cells);
    TRY_MEMORY(cells, error);
    const size_t width = count + 1;
    cells[0] = 1;
    for (size_t f = 0; f < count; f++) {
        for (size_t n = total; n > 0; n--) {
            long double choices = 1;
            for (size_t taken = 1; taken <= MIN(n, faults[f].components); taken++) {
                choices = choices * (long double)(faults[f].components - taken + 1) / taken;
                for (size_t j = 1; j <= f + 1; j++)
                    cells[n * width + j] += choices * cells[(n - taken) * width + j - 1];
            }
        }
    }
    /* An expected position is the sum, over n, of the chance that n components were too few. */
    memset(positions, 0, count * sizeof *positions);
    for (size_t n = 0; n < total; n++) {
        long double sets = 0, too_few = 0;
        for (size_t j = 0; j <= count; j++)
            sets += cells[n * width + j];
        for (size_t j = 0; j < count; j++) {
            too_few += cells[n * width + j];
            positions[j] += (double)(too_few / sets);
        }
    }
    return CULPRIT_OK;
}

culprit_status find_fault_standings(struct fault_standing *standings,
                                    const struct placement *placement, struct scores *scores,
                                    enum ranks ranks, culprit_error *error)
{
    const struct faults *faults = scores->classes->faults;
    SCOPED_FREE struct fault_best *best = allocate_zeroed(faults->count, sizeof *best);
    SCOPED_FREE double *positions = allocate(faults->count, sizeof *positions);
    TRY_MEMORY(best && positions, error);
    for (size_t i = 0; i < faults->places.count; i++) {
        struct fault_best *fault = &best[faults->places.items[i].fault];
        const uint32_t class = scores->classes->place_classes[i];
        const int order = fault->components ? scores_compare(scores, class, fault->class) : 1;
        if (order > 0)
            *fault = (struct fault_best){class, 0};
        fault->components += order >= 0;
    }
    qsort_r(best, faults->count, sizeof *best, compare_faults, scores);

    const size_t present = faults->count - faults->missing;
    for (size_t first = 0, end = 0; first < present; first = end) {
        size_t total = 0;
        while (end < present && compare_faults(&best[first], &best[end], scores) == 0)
            total += best[end++].components;
        TRY(expect_positions(best + first, end - first, total, positions, error));
        const struct census census = scores_census(scores, best[first].class);
        uint32_t tie_start = (uint32_t)census.above + 1;
        if (ranks == RANKS_DENSE)
            TRY(find_dense_rank(&tie_start, scores, best[first].class, error));
        /* Faults may share a component. It then counts once for each, within the tie's bounds. */
        const double spacing = (double)(census.within + 1) / (double)(total + 1);
        for (size_t j = first; j < end; j++) {
            const double within =
                MIN(MAX(positions[j - first] * spacing, 1), (double)census.within);
            standings[j] = (struct fault_standing){
                .above = tie_start - 1,
                .tied = (uint32_t)census.within,
                .own = best[j].components,
                .expected = j ? tie_start - 1 + within : expected_rank(placement),
            };
        }
    }
    return CULPRIT_OK;
}

static culprit_status place_each_fault(struct placement *placement, struct scores *scores,
                                       enum ranks ranks, culprit_error *error)
{
    const struct faults *faults = scores->classes->faults;
    const size_t present = faults->count - faults->missing;
    SCOPED_FREE struct fault_standing *standings = allocate_zeroed(present, sizeof *standings);
    TRY_MEMORY(standings, error);
    TRY(find_fault_standings(standings, placement, scores, ranks, error));
    double rank_sum = 0, precision_sum = 0;
    for (size_t j = 0; j < present; j++) {
        placement->last = standings[j].expected;
        rank_sum += placement->last;
        precision_sum += MIN((double)(j + 1) / placement->last, 1);
    }
    placement->mean = rank_sum / (double)present;
    placement->average_precision = precision_sum / faults->count;
    return CULPRIT_OK;
}

culprit_status place_faults(struct placement *out, struct scores *scores, enum ranks ranks,
                            culprit_error *error)
{
    const struct faults *faults = scores->classes->faults;
    const uint32_t *classes = scores->classes->place_classes;
    uint32_t best = classes[0], faulty = 1;
    for (size_t i = 1; i < faults->places.count; i++) {
        if (faults->places.items[i].component == faults->places.items[i - 1].component)
            continue;
        const int order = scores_compare(scores, classes[i], best);
        if (order > 0) {
            best = classes[i];
            faulty = 0;
        }
        faulty += order >= 0;
    }
    const struct census census = scores_census(scores, best);
    *out = (struct placement){.above = (uint32_t)census.above,
                              .tied = (uint32_t)census.within,
                              .faulty = faulty,
                              .positive = (uint32_t)census.positive};
    if (ranks != RANKS_COMPETITION)
        TRY(find_dense_rank(&out->dense, scores, best, error));
    if (ranks == RANKS_DENSE)
        out->above = out->dense - 1;
    if (faults->count > 1)
        return place_each_fault(out, scores, ranks, error);
    out->last = out->mean = expected_rank(out);
    out->average_precision = 1 / out->mean;
    return CULPRIT_OK;
}

static culprit_status evaluate(culprit_evaluation *out, const culprit_spectrum *spectrum,
                               struct scores *scores, culprit_error *error)
{
    culprit_evaluation evaluation = CULPRIT_EVALUATION_INIT;
    if (out->size < sizeof evaluation)
        return fail_argument(error, "start the evaluation from CULPRIT_EVALUATION_INIT");
    evaluation.size = out->size;
    evaluation.outcome = outcome_of(spectrum);
    if (evaluation.outcome == CULPRIT_RANKED) {
        struct placement placement;
        TRY(place_faults(&placement, scores, RANKS_BOTH, error));
        evaluation.best_rank = placement.above + 1;
        evaluation.worst_rank = placement.above + placement.tied;
        evaluation.dense_rank = placement.dense;
        evaluation.expected_rank = expected_rank(&placement);
        evaluation.positive = placement.positive;
    }
    *out = evaluation;
    return CULPRIT_OK;
}

culprit_status culprit_evaluate(culprit_evaluation *out, const culprit_counts *counts,
                                const culprit_formula *formula, culprit_error *error)
{
    TRY_GIVEN(out, error);
    TRY_GIVEN(counts, error);
    TRY_GIVEN(formula, error);
    SCOPED_SCORER(scorer);
    TRY(scorer_run(&scorer, counts, formula, error));
    return evaluate(out, counts->spectrum, &scorer.scores, error);
}

culprit_status culprit_evaluate_scores(culprit_evaluation *out, const culprit_spectrum *spectrum,
                                       const double *scores, culprit_error *error)
{
    TRY_GIVEN(out, error);
    TRY_GIVEN(spectrum, error);
    TRY_GIVEN(scores, error);
    SCOPED_GIVEN_SCORES(given);
    TRY(given_scores_set(&given, spectrum, scores, error));
    return evaluate(out, spectrum, &given.scores, error);
}
