#include "base/names.h"
#include "engine/formula/formula.h"

/* What a step computes. Its operands are the numbers of other such keys. */
struct step_key {
    uint32_t operation, a, b, c;
    double number;
};

static uint32_t number_of(struct name_set *keys, const struct step *step, const uint32_t *numbers)
{
    struct step_key key = {.operation = step->operation};
    if (step->operation == OP_NUMBER) {
        key.number = step->rounded;
    } else if (step->operation < OP_NUMBER) {
        key.a = numbers[step->a];
        key.b = numbers[step->b];
        key.c = numbers[step->c];
    }
    return name_set_add(keys, (struct span){(const char *)&key, sizeof key});
}

bool formulas_find_common_steps(culprit_formula *const *formulas, size_t count)
{
    SCOPED_NAME_SET(keys);
    SCOPED_FREE VECTOR(struct step *) firsts = {0};
    uint16_t found = 0;
    for (size_t f = 0; f < count; f++) {
        uint32_t numbers[STEPS_MAX];
        for (size_t i = 0; i < formulas[f]->steps.count; i++) {
            struct step *step = &formulas[f]->steps.items[i];
            numbers[i] = number_of(&keys, step, numbers);
            if (numbers[i] == NAME_NOT_FOUND ||
                (numbers[i] >= firsts.count && !vector_push(&firsts, step)))
                return false;
            struct step *first = firsts.items[numbers[i]];
            if (first != step && !first->common && found < COMMON_STEPS_MAX)
                first->common = ++found;
            step->common = first->common;
        }
    }
    return true;
}
