/* The tests to run. */
#pragma once

#include "base/names.h"

#define SUITE_TESTS_MAX 10000000u

/* Folders of a SIR subject that tests with scripts use. */
#define SIR_TEST_SCRIPTS "testplans.alt/testscripts"
#define SIR_SCRIPTS "scripts" /* where they start */
#define SIR_SOURCE "source"   /* where they find the program */
#define SIR_OUTPUTS "outputs" /* what they leave here is their output */

struct test {
    char *name;
    char *program;            /* its own, or NULL for the one under test */
    struct names arguments;   /* after the program's name */
    struct names variables;   /* NAME=VALUE */
    char *input, *input_path; /* at most one: standard input's text, or its file */
    char *folder;             /* where it runs, if not in the suite's */
    double timeout;           /* 0 unless it has its own, which may be INFINITY */
    bool runs_alone;          /* after the others, in order, and in the real folder */
    bool is_depended_on;      /* a later test needs it to have run */
    bool merges_outputs;      /* its messages are part of its output */
    char *script;             /* for sh, which gets the program as $1; NULL for most tests */
    char *problem;            /* why it cannot be run, with its file and line; or NULL */

    char *expected;            /* output; NULL if the test does not say */
    struct names output_files; /* compared with the reference's, as the output is */
    struct names pass_patterns, fail_patterns, skip_patterns;
    bool should_fail;
    bool has_skip_status;
    int skip_status;
    struct names required_files;                   /* it fails at once without these */
    struct names fixtures_set_up, fixtures_needed; /* it is skipped if one of those fails */

    bool runs_many; /* it is a project's whole test command, such as make check */
    /* In a suite of cases: which of the commands runs it, and what tells it from the others there.
     * The key is NULL if it stands for the whole command. */
    size_t command;
    char *key;
    uint64_t case_hash; /* by which its command can pass over it; 0 if it cannot */

    struct names cells; /* its row in a sheet */
    uint64_t row_end;   /* in a text sheet: the offset after that row */
};

struct suite {
    VECTOR(struct test) tests;
    char *folder;        /* absolute; what the tests see as their working folder */
    struct names header; /* of a sheet */
    uint64_t header_end;
    struct names warnings;

    struct suite *commands; /* if the tests are cases: what runs them */
    /* The user's folder, if the tests are those of a private copy of it. They then run in that copy
     * itself, with no sandbox, just as the project would run them. */
    const char *origin;

    char *sir_subject;       /* absolute; the subject that the tests are part of, or NULL */
    struct name_set scripts; /* those in SIR_TEST_SCRIPTS that tests name */
    struct name_set sourced; /* those of them that sh is to read itself */
    bool is_in_copy;         /* `folder` is culprit's own copy of that subject */
};

/* Flags the tests whose names match any of the globs, which commas may separate, or all if there
 * are none. The caller frees *out, even on failure. */
MUST_CHECK culprit_status suite_choose(bool **out, const struct suite *suite,
                                       const char *const *globs, size_t count,
                                       culprit_error *error);

/* Keeps just those. */
MUST_CHECK culprit_status suite_select(struct suite *suite, const char *const *globs, size_t count,
                                       culprit_error *error);

/* Whether a test has this name, or one that matches it as a glob. */
bool test_name_matches(const char *name, const char *glob);

/* Keeps the tests whose flags are set, or none if there are no flags. */
void suite_keep(struct suite *suite, const bool *kept);
void suite_release(struct suite *suite);

/* Appends an empty test, which is lent until the next is added. */
MUST_CHECK culprit_status suite_add(struct suite *suite, struct test **out, culprit_error *error);
