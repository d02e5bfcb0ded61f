/* A user's project, and the private copy in which it is built and tested.
 *
 * The copy lies in a workspace below the user's cache folder, and is kept from one job to the next.
 * Each job brings it up to date (mirror.h), so that the project's own build system compiles only
 * what has changed. */
#pragma once

#include "base/options.h"
#include "collect/process/session.h"
#include "collect/project/mirror.h"
#include "collect/project/redirect.h"

#include <culprit/study.h>

struct project {
    /* Set by the caller. */
    char *root;                /* absolute */
    const char *build_command; /* NULL for that of its build system */
    culprit_list test_command; /* likewise, if empty */
    bool starts_afresh;

    char *workspace;               /* for a driver's own files */
    char *copy;                    /* of the root, below that */
    bool is_new;                   /* the copy is */
    struct names paths;            /* of all that was copied, relative to either */
    struct mirror_changes changes; /* since the last job */
    struct session *session;
    char *busy_path; /* of a file that stays if a job is stopped, perhaps with outputs half made */
    int lock;
};

/* Waits for any other job on the project, and updates the copy. The workspace starts afresh if it
 * was made with other `settings`. */
MUST_CHECK culprit_status project_open(struct project *project, struct session *session,
                                       struct span settings, treatment_function *treatment_of,
                                       culprit_error *error);

/* With each mention of the user's folder turned into one of the copy. NULL if memory ran out. */
MUST_CHECK char *project_redirect(const struct project *project, const char *text);

/* Appends the words of the user's test command as it is to run in the copy, and its text as it was
 * given. False if memory ran out. */
MUST_CHECK bool project_test_command(struct names *words, struct buffer *name,
                                     const struct project *project);

void project_release(struct project *project);
