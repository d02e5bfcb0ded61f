/* Maven, Gradle and Ant. */
#pragma once

#include "collect/project/project.h"

/* Every test is to run, whatever has failed or is cached, and no daemon is to outlive the job. */
#define TOOL_PROPERTIES \
    "-Dmaven.test.failure.ignore=true -Dorg.gradle.daemon=false -Dorg.gradle.caching=false"

/* Appends the words that run the tests of the project in this folder. */
MUST_CHECK culprit_status choose_tool_command(struct names *words, const char *root,
                                              culprit_error *error);

/* If a tool builds the project, the copy gets nothing that it has built before. */
treatment_function *choose_treatment(const struct project *project);

/* Gradle runs no tests whose results it still has. */
MUST_CHECK culprit_status forget_test_results(const struct project *project, culprit_error *error);
