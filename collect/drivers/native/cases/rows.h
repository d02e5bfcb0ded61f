/* The rows that one run of a command gives: one for each case, or else for each program that it
 * starts, or else one for all of it. */
#pragma once

#include "collect/drivers/native/cases/replay.h"
#include "collect/process/stack.h"

struct case_row {
    char *key; /* as in a test; NULL for the whole command */
    char *name;
    struct outcome outcome;
    uint64_t hash;    /* by which it can be passed over; 0 if it cannot */
    bool is_listened; /* its framework runs cases that do not depend on each other */
    bool ended_run;   /* it may have kept later cases from running */
};

struct case_rows {
    VECTOR(struct case_row) all;
    size_t programs;         /* how many probed ones ran */
    bool has_unjudged_cases; /* of a program that failed, with no sign of which did */
};

struct finished_command {
    const struct suite *suite;
    const struct test *command;
    const struct outcome *outcome;
    const struct worker *worker;
    struct span output;
    struct symbolizer *symbolizer; /* NULL unless failures are to be explained */
};

MUST_CHECK culprit_status make_case_rows(struct case_rows *rows,
                                         const struct finished_command *finished,
                                         culprit_error *error);

/* NULL if there is none with that key. */
struct case_row *find_case_row(const struct case_rows *rows, const char *key);

void case_row_release(struct case_row *row);
void case_rows_release(struct case_rows *rows);

/* What a test's outcome says of it. The figures for the whole command are left out. */
MUST_CHECK culprit_status copy_outcome(struct outcome *to, const struct outcome *from,
                                       culprit_error *error);
