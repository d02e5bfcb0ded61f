/* Newton's method. The true Hessian need not be positive, since a version may have several faulty
 * candidates. The covariance of the features under the softmax is, and is never the smaller, so
 * that stands in for it. A step that does not lower the loss is halved. */
#include "engine/evidence/fit.h"

#include "engine/runtime/job.h"

#include <math.h>

enum { STEPS_MAX = 200, HALVINGS_MAX = 30 };

#define LEAST_GAIN 1e-9

struct fitting {
    const struct example *examples;
    size_t count;
    uint32_t left_out_program;
    bool is_free[FEATURES];
    double *chances; /* scratch, for any example's candidates */
};

struct slope {
    double loss, gradient[FEATURES], curvature[FEATURES][FEATURES];
};

void example_release(struct example *example)
{
    feature_table_release(&example->table);
    free(TAKE(example->is_faulty));
}

/* Turns scores into their softmax. Returns the chance of the faulty ones. */
static double find_chances(double *chances, const struct example *example)
{
    double highest = -INFINITY, all = 0, faulty = 0;
    for (size_t i = 0; i < example->table.count; i++)
        highest = MAX(highest, chances[i]);
    for (size_t i = 0; i < example->table.count; i++) {
        chances[i] = exp(MAX(chances[i] - highest, -600));
        all += chances[i];
    }
    for (size_t i = 0; i < example->table.count; i++) {
        chances[i] /= all;
        faulty += example->is_faulty[i] ? chances[i] : 0;
    }
    return faulty;
}

static void add_example(struct slope *slope, const struct fitting *fitting,
                        const struct model *model, const struct example *example)
{
    const struct feature_table *table = &example->table;
    double *chances = fitting->chances, means[FEATURES] = {0};
    model_score(chances, model, table);
    const double faulty = find_chances(chances, example);
    slope->loss -= log(faulty);
    for (size_t f = 0; f < FEATURES; f++) {
        const float *values = feature_values(table, f);
        if (!fitting->is_free[f] || !table->is_present[f])
            continue;
        for (size_t i = 0; i < table->count; i++) {
            means[f] += chances[i] * values[i];
            slope->gradient[f] -= example->is_faulty[i] ? chances[i] / faulty * values[i] : 0;
        }
        slope->gradient[f] += means[f];
        for (size_t g = 0; g <= f; g++) {
            if (!fitting->is_free[g] || !table->is_present[g])
                continue;
            double product = 0;
            for (size_t i = 0; i < table->count; i++)
                product += chances[i] * values[i] * feature_values(table, g)[i];
            slope->curvature[f][g] += product - means[f] * means[g];
        }
    }
}

/* Only the lower half of the curvature is filled. */
static struct slope slope_at(const struct fitting *fitting, const struct model *model)
{
    struct slope slope = {0};
    for (size_t f = 0; f < FEATURES; f++) {
        slope.gradient[f] = fitting->is_free[f] ? model->weights[f] : 0;
        slope.loss += slope.gradient[f] * slope.gradient[f] / 2;
        slope.curvature[f][f] = 1;
    }
    for (size_t i = 0; i < fitting->count; i++)
        if (fitting->examples[i].program != fitting->left_out_program)
            add_example(&slope, fitting, model, &fitting->examples[i]);
    return slope;
}

/* Solves curvature * step = gradient, by Cholesky's method. */
static void find_step(double step[FEATURES], struct slope slope)
{
    double(*lower)[FEATURES] = slope.curvature;
    for (size_t f = 0; f < FEATURES; f++) {
        step[f] = slope.gradient[f];
        for (size_t g = 0; g <= f; g++) {
            for (size_t k = 0; k < g; k++)
                lower[f][g] -= lower[f][k] * lower[g][k];
            lower[f][g] = g < f ? lower[f][g] / lower[g][g] : sqrt(lower[f][f]);
            step[f] = g < f ? step[f] - lower[f][g] * step[g] : step[f] / lower[f][f];
        }
    }
    for (size_t f = FEATURES; f-- > 0;) {
        for (size_t g = f + 1; g < FEATURES; g++)
            step[f] -= lower[g][f] * step[g];
        step[f] /= lower[f][f];
    }
}

/* False once no step gains enough. */
static bool improve(struct model *model, struct slope *slope, const struct fitting *fitting)
{
    double step[FEATURES];
    find_step(step, *slope);
    for (int halvings = 0; halvings < HALVINGS_MAX; halvings++) {
        struct model next = *model;
        for (size_t f = 0; f < FEATURES; f++)
            next.weights[f] -= ldexp(step[f], -halvings);
        const struct slope there = slope_at(fitting, &next);
        const double gain = slope->loss - there.loss;
        if (gain >= 0) {
            *model = next;
            *slope = there;
            return gain > LEAST_GAIN * there.loss;
        }
    }
    return false;
}

culprit_status model_fit(struct model *model, const struct example *examples, size_t count,
                         uint32_t left_out_program, culprit_error *error)
{
    struct fitting fitting = {
        .examples = examples, .count = count, .left_out_program = left_out_program};
    size_t largest = 0;
    for (size_t i = 0; i < count; i++) {
        largest = MAX(largest, examples[i].table.count);
        for (size_t f = 0; examples[i].program != left_out_program && f < FEATURES; f++)
            fitting.is_free[f] |= examples[i].table.is_present[f];
    }
    for (size_t f = 0; f < FEATURES; f++) {
        fitting.is_free[f] &= !model->is_given[f] || model->weights[f] != 0;
        model->is_given[f] |= fitting.is_free[f];
        if (fitting.is_free[f])
            model->weights[f] = 0;
    }
    SCOPED_FREE double *chances = allocate(largest, sizeof *chances);
    TRY_MEMORY(fitting.chances = chances, error);
    struct slope slope = slope_at(&fitting, model);
    for (int steps = 0; steps < STEPS_MAX && improve(model, &slope, &fitting); steps++)
        TRY(job_check(error));
    return CULPRIT_OK;
}
