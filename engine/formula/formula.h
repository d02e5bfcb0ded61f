/* A formula is an expression compiled to a list of steps. Each reads earlier steps, and the last is
 * the score. Built-in formulas and users' own go through the same compiler. */
#pragma once

#include "base/text.h"
#include "engine/formula/wide.h"
#include "kernels/kernels.h"

/* The first operations are the kernel's, under the kernel's numbers. */
enum operation {
    OP_ADD = LANE_ADD,
    OP_SUBTRACT = LANE_SUBTRACT,
    OP_MULTIPLY = LANE_MULTIPLY,
    OP_DIVIDE = LANE_DIVIDE,
    OP_MIN = LANE_MIN,
    OP_MAX = LANE_MAX,
    OP_LESS = LANE_LESS,
    OP_LESS_OR_EQUAL = LANE_LESS_OR_EQUAL,
    OP_EQUAL = LANE_EQUAL,
    OP_NOT_EQUAL = LANE_NOT_EQUAL,
    OP_NEGATE = LANE_NEGATE,
    OP_ABS = LANE_ABS,
    OP_SIGN = LANE_SIGN,
    OP_SQRT = LANE_SQRT,
    OP_SELECT = LANE_SELECT,
    OP_LOG,
    OP_EXP,
    OP_POWER,
    /* The rest have no operands. */
    OP_NUMBER,
    OP_EF,
    OP_EP,
    OP_NF,
    OP_NP,
    OP_FAILING,
    OP_PASSING,
    OP_TESTS,
};

enum { STEPS_MAX = 1024, EXPRESSION_DEPTH_MAX = 100 };

struct step {
    struct exact number; /* of OP_NUMBER */
    double rounded;      /* likewise, as a double */
    enum operation operation;
    uint16_t a, b, c; /* the steps that it reads; unused ones repeat `a` */
    uint16_t common; /* from formulas_find_common_steps(): its number among those, from 1; else 0 */

    /* With up to this many tests, the double is an integer and exactly right. Negative if never. */
    double exact_up_to;
    /* With more tests than this, the step may magnify rounding errors and must be watched. */
    double safe_up_to;
};

struct culprit_formula {
    char *name, *expression;
    VECTOR(struct step) steps;
    double roundings; /* bounds a double's relative error, in roundings, before any magnifying */
    /* With up to this many tests, doubles are equal, or in order, just when the true scores are. */
    double ordered_up_to;
    bool reads_ef, reads_ep; /* nf counts as ef, and np as ep */
};

DEFINE_DROP(culprit_formula, culprit_formula)

/* Fills in the steps. A syntax error shows `text` and marks the column; the expression is what
 * follows its first `start` bytes. */
MUST_CHECK culprit_status formula_parse(culprit_formula *formula, const char *text, size_t start,
                                        culprit_error *error);

/* Works out, from the steps alone, where doubles are exact and where they need watching. */
void formula_analyze(culprit_formula *formula);

enum { COMMON_STEPS_MAX = 255 };

/* Numbers the steps that several of the formulas have, such as ef+ep, so that a scorer can work
 * them out once for all. False if memory ran out. */
MUST_CHECK bool formulas_find_common_steps(culprit_formula *const *formulas, size_t count);

/* Names match whatever their case, and without regard to - and _. */
bool formula_names_match(struct span a, struct span b);
