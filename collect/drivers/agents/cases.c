#include "collect/drivers/agents/cases.h"

void cases_release(struct cases *cases)
{
    for (size_t i = 0; i < cases->all.count; i++) {
        outcome_release(&cases->all.items[i].outcome);
        free(cases->all.items[i].selector);
    }
    free(cases->all.items);
    name_set_release(&cases->names);
    outcome_release(&cases->outside);
}

bool widen_probes(struct outcome *outcome, size_t words)
{
    if (outcome->probes && words <= outcome->probe_words)
        return true;
    uint64_t *wider = allocate_zeroed(words, sizeof *wider);
    if (!wider)
        return false;
    if (outcome->probes)
        memcpy(wider, outcome->probes, outcome->probe_words * sizeof *wider);
    free(outcome->probes);
    outcome->probes = wider;
    outcome->probe_words = (uint32_t)words;
    return true;
}

static void add_bits(uint64_t *bits, const uint64_t *more, size_t words)
{
    for (size_t w = 0; w < words; w++)
        bits[w] |= more[w];
}

culprit_status cases_add(struct cases *cases, struct span name, struct logged_case *run,
                         culprit_error *error)
{
    TRY_MEMORY(vector_reserve(&cases->all, cases->all.count + 1), error);
    const uint32_t index = name_set_add(&cases->names, name);
    TRY_MEMORY(index != NAME_NOT_FOUND, error);
    struct logged_case *known = &cases->all.items[index];
    if (index == cases->all.count) {
        cases->all.count++;
        cases->unfinished += run->outcome.ending != ENDING_EXIT;
        *known = *run;
        *run = (struct logged_case){0};
    } else if (run->outcome.verdict > known->outcome.verdict) {
        const struct logged_case replaced = *known;
        *known = *run;
        *run = replaced;
    } else if (run->outcome.verdict == known->outcome.verdict) {
        TRY_MEMORY(widen_probes(&known->outcome, run->outcome.probe_words), error);
        add_bits(known->outcome.probes, run->outcome.probes, run->outcome.probe_words);
        known->outcome.loops = MAX(known->outcome.loops, run->outcome.loops);
        known->outcome.seconds = MAX(known->outcome.seconds, run->outcome.seconds);
    }
    return CULPRIT_OK;
}

struct logged_case *cases_find(const struct cases *cases, const char *name)
{
    const uint32_t index = name_set_find(&cases->names, span_of(name));
    return index == NAME_NOT_FOUND ? NULL : &cases->all.items[index];
}

static bool gets_setup(const struct logged_case *run)
{
    return !run->is_broken && run->outcome.verdict != VERDICT_SKIP;
}

culprit_status cases_share_setup(struct cases *cases, const struct agent_collector *collector,
                                 culprit_error *error)
{
    const struct declared_probe *probes = collector->table.probes.items;
    const size_t count = collector->table.probes.count, words = words_for(count);
    SCOPED_FREE uint64_t *in_cases = allocate_zeroed(words, sizeof *in_cases);
    SCOPED_FREE uint64_t *files_in_use = allocate_zeroed(words, sizeof *files_in_use);
    SCOPED_FREE uint64_t *for_all = allocate_zeroed(words, sizeof *for_all);
    SCOPED_FREE VECTOR(uint32_t) for_users = {0};
    TRY_MEMORY(in_cases && files_in_use && for_all && widen_probes(&cases->outside, words), error);
    for (size_t i = 0; i < cases->all.count; i++) {
        struct logged_case *run = &cases->all.items[i];
        TRY_MEMORY(widen_probes(&run->outcome, words), error);
        if (gets_setup(run))
            add_bits(in_cases, run->outcome.probes, words);
        else if (!run->is_broken)
            add_bits(cases->outside.probes, run->outcome.probes, words);
    }
    for (uint32_t p = 0; collector->language->initializes_on_use && p < count; p++)
        if (probes[p].criterion != CRITERION_FILE && !probes[p].runs_once && bit_at(in_cases, p))
            bit_set(files_in_use, probes[p].file_probe);
    for (uint32_t p = 0; p < count; p++) {
        if (bit_at(in_cases, p) ? !probes[p].runs_once : !bit_at(cases->outside.probes, p))
            continue;
        if (probes[p].criterion != CRITERION_FILE && bit_at(files_in_use, probes[p].file_probe))
            TRY_MEMORY(vector_push(&for_users, p), error);
        else
            bit_set(for_all, p);
    }

    for (size_t i = 0; i < cases->all.count; i++) {
        uint64_t *bits = cases->all.items[i].outcome.probes;
        if (!gets_setup(&cases->all.items[i]))
            continue;
        for (size_t u = 0; u < for_users.count; u++)
            if (bit_at(bits, probes[for_users.items[u]].file_probe))
                bit_set(bits, for_users.items[u]);
        add_bits(bits, for_all, words);
    }
    return CULPRIT_OK;
}

void cases_deliver(struct outcomes *outcomes, struct cases *cases, const struct test_batch *batch)
{
    for (size_t test = 0; test < outcomes->count; test++) {
        struct logged_case *run =
            batch_has(batch, test) ? cases_find(cases, batch->suite->tests.items[test].name) : NULL;
        if (run) {
            outcomes->items[test] = run->outcome;
            run->outcome = (struct outcome){0};
        }
    }
}
