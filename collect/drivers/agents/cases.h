/* The test cases of one batch, as read from the logs of however many processes ran them. */
#pragma once

#include "collect/drivers/agents/state.h"

struct logged_case {
    struct outcome outcome;
    char *selector;
    uint32_t place;
    bool is_broken; /* it is a file of tests that could not be loaded */
};

struct cases {
    struct name_set names;
    VECTOR(struct logged_case) all;
    struct outcome outside; /* for the probes that ran in no case */
    size_t unfinished;      /* how many ended their processes */
};

void cases_release(struct cases *cases);

#define SCOPED_CASES(name) SCOPED(cases_release) struct cases name = {0}

/* Takes over the case's parts. One that runs twice is one case, and a failure stands. */
MUST_CHECK culprit_status cases_add(struct cases *cases, struct span name, struct logged_case *run,
                                    culprit_error *error);

/* NULL if it was not seen. */
struct logged_case *cases_find(const struct cases *cases, const char *name);

/* Gives an outcome at least so many words of probes. False if memory ran out. */
MUST_CHECK bool widen_probes(struct outcome *outcome, size_t words);

/* Code that runs once, or only between the cases, would have run for each of them alone. So it
 * counts for them all, or in some languages for those that use its file. */
MUST_CHECK culprit_status cases_share_setup(struct cases *cases,
                                            const struct agent_collector *collector,
                                            culprit_error *error);

/* Moves the outcomes of a batch's tests out of the cases. */
void cases_deliver(struct outcomes *outcomes, struct cases *cases, const struct test_batch *batch);
