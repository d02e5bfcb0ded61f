/* Build systems: CMake, Meson, autotools and Make. Each has a file, and what they share is here. */
#pragma once

#include "base/paths.h"
#include "collect/drivers/native/build/step.h"
#include "io/read/syntax/json.h"

/* One build of a private copy, or the listing of its tests. */
struct system_job {
    struct native_build *build;
    struct session *session;
    const struct project *project;
    const struct layout *layout;
    char *source, *folder; /* in the copy; the second is where the build is */
    char *jobs;            /* such as -j8 */
    bool is_repeat;        /* this job has built the copy before */
};

struct build_system {
    const char *name;
    const char *tools; /* a test command that starts with one of these is of this system */
    const char *configured_file; /* that only its build folders have; NULL if it needs none */
    bool builds_in_source;       /* unless the user has chosen otherwise */

    /* These look at the user's own folders. */
    bool (*describes)(const char *source);
    bool (*mentions_tests)(const char *source);
    culprit_status (*read_options)(struct layout *layout, const char *folder, culprit_error *error);

    culprit_status (*build)(struct system_job *job, culprit_error *error);

    /* Whether the user's test command does no more than run the tests that the next one lists. */
    bool (*is_own_test_command)(culprit_list words);
    culprit_status (*list_tests)(struct suite *suite, struct system_job *job, culprit_error *error);
};

extern const struct build_system cmake_system, meson_system, autotools_system, make_system;

MUST_CHECK culprit_status system_job_init(struct system_job *job, struct native_build *build,
                                          culprit_error *error);
void system_job_release(struct system_job *job);

/* Fails, and says what to install, unless the program is on the PATH. */
MUST_CHECK culprit_status require_tool(const char *program, const char *package,
                                       culprit_error *error);

/* Appends the layout's options, with the user's folders turned into those of the copy. */
MUST_CHECK bool add_options(struct names *words, const struct system_job *job);

/* Whether an option's name says that it builds the ordinary tests. */
bool switches_tests_on(struct span option);

/* A step that succeeded leaves a file in the workspace, so that later jobs can omit it. */
bool is_step_done(const struct system_job *job, const char *step);
MUST_CHECK culprit_status note_step_done(const struct system_job *job, const char *step,
                                         culprit_error *error);

/* Some Makefiles run the tests as part of the build, which then fails with them. So this fails
 * only if a compiler did, or no program was made. */
MUST_CHECK culprit_status run_build_that_may_test(struct system_job *job, const struct names *words,
                                                  const char *folder, const char *what,
                                                  culprit_error *error);

/* Adds a command that runs many tests, and may compile them first. */
MUST_CHECK culprit_status add_test_command(struct suite *suite, const struct system_job *job,
                                           const char *name, const struct names *words,
                                           const char *folder, culprit_error *error);

/* Adds the programs that the build has made and that look like tests. */
MUST_CHECK culprit_status list_test_programs(struct suite *suite, const struct system_job *job,
                                             culprit_error *error);

MUST_CHECK culprit_status read_json_file(const char *path, culprit_context *context,
                                         const struct json_rule *rules, void *reader,
                                         culprit_error *error);

/* The folder that ctest, meson, ninja or make is told to work in, or NULL. */
const char *named_build_folder(culprit_list test_command);

/* These are in make.c. */
bool is_make(const char *program);
bool has_makefile(const char *folder);

/* The one target of a command such as make -j8 check, which has nothing else. Or NULL. */
const char *plain_make_target(culprit_list words);
