/* A program under test, with its tests and whatever judges them. It may be built many times. */
#pragma once

#include "collect/collector/collector.h"

struct subject {
    /* Set by the caller. */
    struct collector *collector;
    struct recipe recipe;
    struct recipe reference_recipe; /* of a correct program; empty if there is none */
    const char *tests_path;         /* NULL if the collector is to list the tests */
    const char *inputs_folder;
    const char *const *only; /* globs that choose among the tests */
    size_t only_count;
    bool skips_unreadable_tests; /* with a warning, instead of failing */

    /* Optional. It sees the outcomes of the first run of all tests before any use is made of them,
     * and may change their verdicts. */
    culprit_status (*review)(void *data, struct outcomes *outcomes, culprit_error *error);
    void *review_data;
    bool keeps_output;                                  /* of that run */
    void (*on_build_tested)(const struct build *build); /* optional; called after that run */
    uint64_t reruns;                                    /* of each test that failed in it */
    const char *const *ignored_failures;                /* globs of tests, ended by NULL; or NULL */

    char *folder; /* where the build runs; absolute */
    struct suite suite;
    struct outcomes reference;
};

static inline struct session *session_of(const struct subject *subject)
{
    return subject->collector->session;
}

/* Reads what it can before any build, so that mistakes show early. */
MUST_CHECK culprit_status subject_begin(struct subject *subject, culprit_error *error);
void subject_release(struct subject *subject);

/* What its versions are named after. NULL if memory ran out. */
MUST_CHECK char *subject_name(const struct subject *subject);

/* The first build also lists the project's own tests, and runs the reference. */
MUST_CHECK culprit_status subject_build(struct build **out, struct subject *subject,
                                        const struct plan *plan, culprit_error *error);

/* Takes what a build does as correct from now on. */
MUST_CHECK culprit_status subject_run_reference(struct subject *subject, const struct build *build,
                                                culprit_error *error);

/* Runs the reference's build again, and drops with a warning the tests whose results then differ,
 * or that never start it. `name` is for the messages. */
MUST_CHECK culprit_status subject_drop_unsound_tests(struct subject *subject,
                                                     const struct build *build, const char *name,
                                                     culprit_error *error);

/* Every test, judged as the user asked. */
static inline struct test_batch subject_batch(const struct subject *subject)
{
    return (struct test_batch){.suite = &subject->suite, .reference = &subject->reference};
}

/* The first run of all tests, which subject_review() is to follow. If the recipe wants cases, those
 * become the suite's tests. */
MUST_CHECK culprit_status subject_run_all(struct outcomes *outcomes, struct subject *subject,
                                          struct build *build, culprit_error *error);
MUST_CHECK culprit_status subject_review(const struct subject *subject, struct outcomes *outcomes,
                                         culprit_error *error);

/* Fails, and says why that may be, unless the tests loaded code with probes. */
MUST_CHECK culprit_status subject_components(struct components *components,
                                             const struct subject *subject,
                                             const struct build *build, enum criterion criterion,
                                             culprit_error *error);

/* Warns if tests may have failed because their sheet is not UTF-8. */
void subject_check_encoding(const struct subject *subject, const struct outcomes *outcomes);

/* Drops the tests that did not pass from the suite, the reference and the outcomes, but perhaps not
 * those that failed. */
MUST_CHECK culprit_status subject_keep_judged(struct subject *subject, struct outcomes *outcomes,
                                              bool keeps_failures, culprit_error *error);
