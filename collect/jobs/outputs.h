/* Mistakes in naming an output, caught before any work is done or any file is lost. */
#pragma once

#include "collect/suite/suite.h"
#include "io/files/outputs.h"

#include <culprit/study.h>

/* The files that a job's options name. Any may be NULL. */
struct job_files {
    const char *table, *store, *report, *results;
    bool store_is_folder; /* which the job makes, with any above it */

    const char *tests;
    bool runs_all_tests;
    culprit_list inputs[7]; /* all the others */
};

/* Refuses an output that would replace an input, or whose folder is missing. Adds to `outputs`
 * those that exist already. */
MUST_CHECK culprit_status check_job_files(struct outputs *outputs, const struct job_files *files,
                                          culprit_error *error);

/* A test may read any file that it names, so none of those may be an output. */
MUST_CHECK culprit_status check_test_files(const struct outputs *outputs, const struct suite *suite,
                                           culprit_error *error);
