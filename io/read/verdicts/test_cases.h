/* The entries of JUnit reports. They become tests only once every report has been read, because a
 * test's name depends on whether another suite has a test of that name. */
#pragma once

#include "io/read/oddities.h"
#include "io/read/verdicts/verdict.h"

#define NO_SUITE UINT32_MAX

/* The runners whose reports need rules of their own. */
enum dialect { DIALECT_OTHER, DIALECT_CATCH2, DIALECT_GO, DIALECT_JEST, DIALECT_NODE };

struct test_case {
    uint32_t file, class, name, failure; /* in `texts` */
    uint32_t suite;                      /* in `suites`, or NO_SUITE */
    enum verdict verdict;
    enum dialect dialect;
    bool is_setup;     /* it reports on loading, setting up or tearing down other tests */
    bool took_no_time; /* its time is written as 0 */
};

struct test_cases {
    VECTOR(struct test_case) list;
    struct name_set texts;
    struct name_set suites;             /* each after those around it, with dots between */
    VECTOR(uint32_t) outer_suites;      /* of each suite: the one around it, or NO_SUITE */
    struct oddities not_started;        /* CTest did not find their program */
    struct oddities nameless;           /* entries that did not fail */
    struct oddities setup_failures;     /* left out of the tests */
    struct oddities skipped_and_failed; /* by an unknown runner */
    struct oddities flaky, hidden_todos, repeated;
};

/* Adds a warning for each kind of oddity that was met. */
MUST_CHECK culprit_status test_cases_warn(const struct test_cases *cases, struct names *warnings,
                                          culprit_error *error);

void test_cases_release(struct test_cases *cases);
