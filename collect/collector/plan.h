/* Where a build is to have probes, and of which criteria. docs/collecting.md gives the form of a
 * plan's file. */
#pragma once

#include "collect/collector/scope.h"
#include "engine/spectrum/criterion.h"

/* A set of criteria has a bit for each. */
#define ONLY(criterion) (1u << (criterion))
#define USUAL_CRITERIA (ONLY(CRITERION_FILE) - 1)

/* Adds names that commas separate to a set. */
MUST_CHECK culprit_status parse_criteria(unsigned *criteria, struct span list,
                                         culprit_error *error);

/* In which tests the cases are told apart. */
enum case_search { CASES_OF_NO_TESTS, CASES_OF_FRAMEWORKS, CASES_OF_ALL_TESTS };

struct plan {
    /* A rule is a set of criteria, a glob for files and a glob for functions. */
    VECTOR(unsigned) criteria;
    struct names files, functions;
    bool counts_loops; /* so that an endless loop is found without waiting for it */

    /* A driver sets these for its own tools. */
    char *journal;                        /* where they say what they did */
    struct names originals, replacements; /* sources, and what to compile in their place */
    struct names flags;                   /* to add to every call of a compiler */
    struct scope scope;
    enum case_search cases;
    bool optimizes, records_stacks;
    bool has_no_server; /* its programs never run a sheet of tests */
};

void plan_release(struct plan *plan);

#define SCOPED_PLAN(name) SCOPED(plan_release) struct plan name = {0}

/* Adds a rule for exactly this file and function. Either may be NULL for all. */
MUST_CHECK culprit_status plan_add(struct plan *plan, unsigned criteria, const char *file,
                                   const char *function, culprit_error *error);

/* Adds rules for these criteria: wherever the plan at `path` has them, or everywhere if it is
 * NULL. */
MUST_CHECK culprit_status plan_add_within(struct plan *plan, unsigned criteria, const char *path,
                                          culprit_error *error);

MUST_CHECK culprit_status plan_add_rules(struct plan *plan, const struct plan *other,
                                         culprit_error *error);

/* With no path, everything gets the usual criteria. */
MUST_CHECK culprit_status plan_read(struct plan *plan, const char *path, culprit_error *error);

/* Appends the text of its file. The lines that start with PLAN_REPLACE come last. */
void plan_put(struct buffer *out, const struct plan *plan);

#define PLAN_REPLACE "replace"

/* The criteria to probe in a function, or anywhere in the file if `function` is NULL. */
unsigned plan_criteria(const struct plan *plan, const char *file, const char *function);

/* NULL if the source has none. */
const char *plan_replacement(const struct plan *plan, const char *source);
