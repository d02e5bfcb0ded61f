/* Most steps cannot go far wrong in doubles. Sums and products of small integers are exact, and
 * products, quotients, roots and sums of like signs only add up their operands' relative errors.
 * What is left is cancellation and close comparisons, and only those steps are watched. */
#include "engine/formula/formula.h"

#include <math.h>

#define NEVER (-1.0)
#define LARGEST_EXACT_INTEGER 0x1p53

struct knowledge {
    bool never_negative;
    double scale, degree; /* an integer's size is at most scale * tests^degree */
    double roundings;
};

static struct knowledge know_leaf(struct step *step)
{
    step->safe_up_to = INFINITY;
    if (step->operation != OP_NUMBER) {
        step->exact_up_to = INFINITY;
        return (struct knowledge){true, 1, 1, 0};
    }
    const double value = step->rounded;
    const bool whole = value <= LARGEST_EXACT_INTEGER && value == floor(value) &&
                       step->number.error == 0 && (wide)value == step->number.value;
    step->exact_up_to = whole ? INFINITY : NEVER;
    return (struct knowledge){true, value, 0, 1};
}

static double most_tests_that_fit(struct knowledge known)
{
    if (!(known.scale <= LARGEST_EXACT_INTEGER))
        return NEVER;
    /* Half, so that this function's own rounding does not matter. */
    return known.degree == 0 ? INFINITY
                             : pow(LARGEST_EXACT_INTEGER / 2 / known.scale, 1 / known.degree);
}

static struct knowledge know_step(struct step *step, const struct step *steps,
                                  const struct knowledge *knowledge)
{
    /* What a conditional yields depends on its branches, and only its zero test on `a`. */
    const size_t first = step->operation == OP_SELECT ? step->c : step->a;
    const struct knowledge a = knowledge[first], b = knowledge[step->b];
    const double operands_exact = MIN(steps[first].exact_up_to, steps[step->b].exact_up_to);
    const bool neither_negative = a.never_negative && b.never_negative;
    const struct knowledge truth = {true, 1, 0, 0};

    struct knowledge known = {neither_negative, MAX(a.scale, b.scale), MAX(a.degree, b.degree),
                              MAX(a.roundings, b.roundings) + 1};
    step->exact_up_to = operands_exact;
    step->safe_up_to = INFINITY;
    switch (step->operation) {
    case OP_ADD:
    case OP_SUBTRACT:
        known.scale = a.scale + b.scale;
        known.never_negative = neither_negative && step->operation == OP_ADD;
        if (!known.never_negative)
            step->safe_up_to = operands_exact;
        break;
    case OP_MULTIPLY:
        known = (struct knowledge){neither_negative || step->a == step->b, a.scale * b.scale,
                                   a.degree + b.degree, a.roundings + b.roundings + 1};
        break;
    case OP_DIVIDE:
        known.roundings = a.roundings + b.roundings + 1;
        step->exact_up_to = NEVER;
        break;
    case OP_LESS:
    case OP_LESS_OR_EQUAL:
    case OP_EQUAL:
    case OP_NOT_EQUAL:
        known = truth;
        step->exact_up_to = INFINITY;
        step->safe_up_to = operands_exact;
        break;
    case OP_SIGN:
        known = truth;
        known.never_negative = a.never_negative;
        step->exact_up_to = INFINITY;
        break;
    case OP_NEGATE:
        known.never_negative = false;
        break;
    case OP_ABS:
        known.never_negative = true;
        break;
    case OP_MAX:
        known.never_negative = a.never_negative || b.never_negative;
        break;
    case OP_SQRT:
        known.never_negative = true;
        step->exact_up_to = NEVER;
        break;
    case OP_LOG:
    case OP_EXP:
    case OP_POWER:
        known.never_negative =
            step->operation == OP_EXP || (step->operation == OP_POWER && a.never_negative);
        known.roundings += 4;
        step->exact_up_to = step->safe_up_to = NEVER;
        break;
    default:
        break;
    }
    if (step->exact_up_to != NEVER)
        step->exact_up_to = fmin(step->exact_up_to, most_tests_that_fit(known));
    return known;
}

/* Two different fractions a/b and c/d are at least 1/(bd) apart. If no numerator times a
 * denominator passes 2^50, that is several roundings, so their doubles differ too. */
static double find_ordered_up_to(const culprit_formula *formula, const struct knowledge *knowledge)
{
    const struct step *steps = formula->steps.items, *last = &steps[formula->steps.count - 1];
    const double operands_exact = MIN(steps[last->a].exact_up_to, steps[last->b].exact_up_to);
    if (last->operation != OP_DIVIDE || operands_exact == NEVER)
        return last->exact_up_to;
    const struct knowledge a = knowledge[last->a], b = knowledge[last->b];
    const struct knowledge product = {.scale = 8 * a.scale * b.scale,
                                      .degree = a.degree + b.degree};
    return fmin(operands_exact, most_tests_that_fit(product));
}

void formula_analyze(culprit_formula *formula)
{
    struct knowledge knowledge[STEPS_MAX];
    formula->roundings = 1;
    for (size_t i = 0; i < formula->steps.count; i++) {
        struct step *step = &formula->steps.items[i];
        knowledge[i] = step->operation >= OP_NUMBER
                           ? know_leaf(step)
                           : know_step(step, formula->steps.items, knowledge);
        formula->roundings = MAX(formula->roundings, knowledge[i].roundings);
        formula->reads_ef |= step->operation == OP_EF || step->operation == OP_NF;
        formula->reads_ep |= step->operation == OP_EP || step->operation == OP_NP;
    }
    formula->ordered_up_to = find_ordered_up_to(formula, knowledge);
}
