/* What the names in test code say of its functions and variables. */
#pragma once

#include "base/text.h"

enum test_name {
    NAME_OF_OTHER,
    NAME_OF_CASE,            /* test_parse, parses_numbers_test, parser_should_fail */
    NAME_OF_HARNESS,         /* main, run_all_tests, print_summary */
    NAME_OF_CASE_OR_HARNESS, /* test_add, test_report */
    NAME_OF_SET_UP,          /* setUp, parser_setup */
    NAME_OF_TEAR_DOWN,       /* tearDown */
};

enum test_name classify_function(struct span name);

/* Such as tests_failed, gFail or nfailures, but not fail_next_malloc. */
bool counts_failures(struct span name);

/* Such as CurrentTestIgnored. */
bool counts_skips(struct span name);
