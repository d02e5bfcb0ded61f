/* The tests of a CMake build, with the properties by which CTest runs and judges them. */
#pragma once

#include "collect/suite/suite.h"

#include <culprit/study.h>

struct ctest_query {
    const char *folder;  /* the build's */
    const char *scratch; /* a folder */
    culprit_context *context;
    culprit_list arguments; /* the user's own for ctest, which may choose among the tests */
    struct names
        *missing; /* unless NULL, it gets the tests that lack a program, if some have one */
};

/* Adds the tests, of which there may be none. */
MUST_CHECK culprit_status ctest_list(struct suite *suite, const struct ctest_query *query,
                                     culprit_error *error);

/* The build's folder, or the one in it where testing is enabled. NULL if memory ran out. */
MUST_CHECK char *ctest_find_folder(const char *build_folder);

/* It may be asked before anything is built. */
bool ctest_has_tests(const char *build_folder);

/* The value of -C in a command that runs ctest, or NULL. */
const char *ctest_named_configuration(culprit_list words);
