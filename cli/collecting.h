/* The flags of the commands that build and run programs, as the options of their jobs. */
#pragma once

#include "cli/command.h"
#include "cli/flags_file.h"
#include "collect/collect.h"

#define LIMIT_OPTIONS OPTION_JOBS, OPTION_TIMEOUT, OPTION_MAX_OUTPUT, OPTION_MAX_MEMORY
#define RUNNING_OPTIONS OPTION_CFLAGS, LIMIT_OPTIONS, OPTION_SPAWN, OPTION_OPTIMIZE
#define SCOPE_OPTIONS OPTION_INCLUDE_CODE, OPTION_EXCLUDE_CODE
#define SUBJECT_OPTIONS                                                                     \
    OPTION_SOURCE, OPTION_BUILD, OPTION_PROGRAM, OPTION_TESTS, OPTION_CTEST, OPTION_INPUTS, \
        OPTION_ONLY, OPTION_REFERENCE, OPTION_PROBES

#define TOPOLOGY_OPTIONS OPTION_CLASS_WEIGHT, OPTION_TEST_WEIGHT, OPTION_THRESHOLD

/* From here on, Ctrl-C makes the job fail, so that it cleans up. */
struct running_options chosen_running(const struct arguments *arguments);

struct subject_options chosen_subject(const struct arguments *arguments);

/* Makes it a project: the folder before --, which is the working one by default, and the command
 * after that. */
MUST_CHECK culprit_status choose_project(struct subject_options *subject,
                                         const struct arguments *arguments, culprit_error *error);

/* It points to `ranking`, which it fills. */
struct run_options chosen_run(struct invocation *invocation, culprit_rank_options *ranking);

struct topology_options chosen_topology(const struct arguments *arguments);

/* The `ask` of a run: prompts, and reads a line of the standard input. */
MUST_CHECK culprit_status ask_for_verdict(struct buffer *answer, int interruption,
                                          culprit_error *error);
