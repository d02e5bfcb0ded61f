#include "collect/suite/outcome.h"

bool outcome_ran_no_code(const struct outcome *outcome)
{
    for (size_t i = 0; i < outcome->probe_words; i++)
        if (outcome->probes[i])
            return false;
    return outcome->ran;
}

culprit_status outcomes_init(struct outcomes *outcomes, size_t count, culprit_error *error)
{
    TRY_MEMORY(outcomes->items = allocate_zeroed(count, sizeof *outcomes->items), error);
    outcomes->count = count;
    return CULPRIT_OK;
}

void outcome_release(struct outcome *outcome)
{
    free(outcome->output);
    free(outcome->message);
    free(outcome->probes);
    free(outcome->infected);
    free(outcome->trail.items);
    *outcome = (struct outcome){0};
}

void outcomes_release(struct outcomes *outcomes)
{
    for (size_t i = 0; i < outcomes->count; i++)
        outcome_release(&outcomes->items[i]);
    free(outcomes->items);
    *outcomes = (struct outcomes){0};
}

void outcomes_keep(struct outcomes *outcomes, const bool *kept)
{
    size_t left = 0;
    for (size_t i = 0; i < outcomes->count; i++) {
        if (kept[i])
            outcomes->items[left++] = outcomes->items[i];
        else
            outcome_release(&outcomes->items[i]);
    }
    outcomes->count = left;
}
