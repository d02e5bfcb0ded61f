#include "engine/rank/scorer.h"

#include "engine/formula/exact.h"

#include <fenv.h>
#include <math.h>

/* Lanes go through all of a formula's steps in blocks that keep its registers in L1. */
enum { BLOCK_LANES = 256 };

#define OUT_OF_RANGE (FE_OVERFLOW | FE_UNDERFLOW)

static bool reserve(struct scorer *scorer, size_t lanes, size_t registers)
{
    if (lanes > scorer->lane_capacity || !scorer->scores.values) {
        free(scorer->settled);
        free(scorer->settled_in);
        free(TAKE(scorer->scores.values));
        scorer->settled = allocate(lanes, sizeof *scorer->settled);
        scorer->settled_in = allocate_zeroed(lanes, sizeof *scorer->settled_in);
        if (scorer->settled && scorer->settled_in)
            scorer->scores.values = allocate_aligned(lanes * sizeof(double));
        scorer->lane_capacity = lanes;
    }
    if (registers > scorer->register_capacity || !scorer->registers) {
        free(scorer->registers);
        scorer->registers = allocate_aligned(registers * sizeof(double));
        scorer->register_capacity = registers;
    }
    return scorer->scores.values && scorer->registers;
}

void scorer_release(struct scorer *scorer)
{
    free(scorer->scores.values);
    free(scorer->settled);
    free(scorer->settled_in);
    free(scorer->registers);
    free(scorer->common_values);
    free(scorer->scores.order.items);
    *scorer = (struct scorer){0};
}

culprit_status scorer_share_steps(struct scorer *scorer, const culprit_counts *counts,
                                  culprit_error *error)
{
    if (counts == scorer->common_counts)
        return CULPRIT_OK;
    free(TAKE(scorer->common_values));
    scorer->common_counts = NULL;
    /* More would not stay in the cache, and are quicker to work out again. */
    if (counts->classes.lanes > BLOCK_LANES)
        return CULPRIT_OK;
    TRY_MEMORY(scorer->common_values =
                   allocate_aligned(COMMON_STEPS_MAX * counts->classes.lanes * sizeof(double)),
               error);
    memset(scorer->has_common, 0, sizeof scorer->has_common);
    scorer->common_counts = counts;
    return CULPRIT_OK;
}

static struct exact scorer_exact(struct scorer *scorer, uint32_t class)
{
    if (scorer->settled_in[class] != scorer->run) {
        scorer->settled_in[class] = scorer->run;
        scorer->settled[class] =
            formula_score_exactly(scorer->formula, counts_class_tally(scorer->counts, class));
    }
    return scorer->settled[class];
}

static int settle_pair(struct scores *scores, uint32_t a, uint32_t b)
{
    struct scorer *scorer = (struct scorer *)scores;
    const culprit_counts *counts = scorer->counts;
    const bool same_ef = !scorer->formula->reads_ef || counts->ef[a] == counts->ef[b];
    const bool same_ep = !scorer->formula->reads_ep || counts->ep[a] == counts->ep[b];
    if (same_ef && same_ep)
        return 0;
    return exact_compare(scorer_exact(scorer, a), scorer_exact(scorer, b));
}

static double round_once(struct scores *scores, uint32_t class)
{
    return (double)scorer_exact((struct scorer *)scores, class).value;
}

/* Replaces a doubtful double. Scores beyond a double's range stay finite and nonzero, which makes
 * them close calls instead of ties. */
static void rescore(struct scorer *scorer, size_t lane)
{
    const uint32_t class = lane < scorer->counts->classes.count ? (uint32_t)lane : 0;
    const struct exact exact = scorer_exact(scorer, class);
    double score = (double)exact.value;
    if (exact.error > 0)
        score = copysign(fmin(fmax(fabs(score), DBL_MIN), DBL_MAX), score);
    scorer->scores.values[lane] = score;
}

static double condition_of_power(double base, double exponent)
{
    if (base < 0 || isinf(exponent))
        return INFINITY;
    return base == 0 ? 1 : fabs(exponent) * (1 + fabs(log(base)));
}

/* The steps that need the C library. Each magnifies errors by its condition number. */
static void library_lanes(enum operation operation, size_t count, double *out, const double *a,
                          const double *b, double *slack)
{
    for (size_t i = 0; i < count; i++) {
        double magnified;
        if (operation == OP_LOG) {
            out[i] = log(a[i]);
            magnified = 1 / fabs(out[i]);
        } else if (operation == OP_EXP) {
            out[i] = exp(a[i]);
            magnified = isinf(a[i]) ? 1 : fabs(a[i]);
        } else {
            out[i] = isunordered(a[i], b[i]) ? NAN : pow(a[i], b[i]);
            magnified = condition_of_power(a[i], b[i]);
            out[i] += 0.0;
        }
        if (magnified > 1)
            slack[i] *= magnified;
    }
}

static double uniform_value(const struct step *step, const culprit_counts *counts)
{
    if (step->operation == OP_NUMBER)
        return step->rounded;
    return (step->operation == OP_PASSING ? 0 : counts->failing) +
           (step->operation == OP_FAILING ? 0 : counts->passing);
}

static void score_block(struct scorer *scorer, size_t first, size_t count, size_t pitch)
{
    const culprit_counts *counts = scorer->counts;
    const culprit_formula *formula = scorer->formula;
    const struct kernel *kernel = counts->kernel;
    const double tests = counts->failing + counts->passing, one = 1;
    const double *const variables[] = {counts->ef, counts->ep, counts->nf, counts->np};
    double *slack = scorer->registers;
    const bool shares_steps = counts == scorer->common_counts;
    bool watched = false;

    const double *values[STEPS_MAX], *score = NULL;
    for (size_t i = 0; i < formula->steps.count; i++) {
        const struct step *step = &formula->steps.items[i];
        if (step->operation >= OP_EF && step->operation <= OP_NP) {
            values[i] = score = variables[step->operation - OP_EF] + first;
            continue;
        }
        /* A step that is watched adds to each formula's own slack. */
        const bool watch = tests > step->safe_up_to;
        const size_t common = shares_steps && !watch ? step->common : 0;
        double *out = common ? scorer->common_values + (common - 1) * pitch
                             : scorer->registers + (i + 1) * pitch;
        values[i] = score = out;
        if (common && scorer->has_common[common - 1])
            continue;
        if (common)
            scorer->has_common[common - 1] = true;
        if (watch && !watched)
            kernel->lanes(LANE_FILL, count, slack, &one, NULL, NULL, NULL);
        watched |= watch;
        if (step->operation < OP_LOG)
            kernel->lanes((enum lane_step)step->operation, count, out, values[step->a],
                          values[step->b], values[step->c], watch ? slack : NULL);
        else if (step->operation < OP_NUMBER)
            library_lanes(step->operation, count, out, values[step->a], values[step->b], slack);
        else if (first == 0)
            kernel->lanes(LANE_FILL, count, out, &(double){uniform_value(step, counts)}, NULL, NULL,
                          NULL);
    }
    kernel->lanes(LANE_FINISH, count, scorer->scores.values + first, score, counts->ef + first,
                  NULL, NULL);

    const double tolerable = SCORE_ERROR / DBL_EPSILON / formula->roundings;
    if (watched && kernel->census(slack, counts->classes.sizes + first, count, 0, tolerable).above)
        for (size_t i = 0; i < count; i++)
            if (slack[i] > tolerable)
                rescore(scorer, first + i);
}

/* False if a step left the range of doubles. The flags are slow to read, so they are not cleared
 * beforehand. If one turns out to be set, that may have been earlier, and a second round tells. */
static bool score_in_doubles(struct scorer *scorer, size_t pitch)
{
    const size_t lanes = scorer->counts->classes.lanes;
    for (int round = 0; round < 2; round++) {
        for (size_t first = 0; first < lanes; first += pitch)
            score_block(scorer, first, MIN(pitch, lanes - first), pitch);
        if (!fetestexcept(OUT_OF_RANGE))
            return true;
        feclearexcept(OUT_OF_RANGE);
        memset(scorer->has_common, 0, sizeof scorer->has_common);
    }
    return false;
}

culprit_status scorer_run(struct scorer *scorer, const culprit_counts *counts,
                          const culprit_formula *formula, culprit_error *error)
{
    const size_t lanes = counts->classes.lanes, pitch = MIN(lanes, BLOCK_LANES);
    TRY_MEMORY(reserve(scorer, lanes, (formula->steps.count + 1) * pitch), error);
    if (++scorer->run == 0) {
        memset(scorer->settled_in, 0, scorer->lane_capacity * sizeof *scorer->settled_in);
        scorer->run = 1;
    }
    scorer->counts = counts;
    scorer->formula = formula;
    const bool are_in_order = counts->failing + counts->passing <= formula->ordered_up_to;
    scorer->scores.kernel = counts->kernel;
    scorer->scores.classes = &counts->classes;
    scorer->scores.settle = are_in_order ? NULL : settle_pair;
    scorer->scores.round_once = round_once;

    const bool is_in_range = score_in_doubles(scorer, pitch);
    /* The error bounds assume that no step left the range of doubles. */
    if (!is_in_range || formula->roundings * DBL_EPSILON > SCORE_ERROR)
        for (size_t lane = 0; lane < lanes; lane++)
            rescore(scorer, lane);
    return CULPRIT_OK;
}
