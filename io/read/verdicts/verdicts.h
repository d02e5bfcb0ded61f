/* The tests and their verdicts, for coverage that has none, and the joining of the two by name. */
#pragma once

#include "io/read/verdicts/test_cases.h"

/* Ever looser spellings of a name. */
enum { SPELLINGS = 4 };

struct spelling_owners {
    uint32_t first, second; /* a second makes it ambiguous */
};

struct spelling_index {
    struct name_set spellings[SPELLINGS];
    VECTOR(struct spelling_owners) owners[SPELLINGS];
};

#define NO_PARENT NAME_NOT_FOUND

/* A test's place among the others. See subtests.h. */
struct test_node {
    uint32_t parent; /* NO_PARENT unless it is a subtest */
    enum dialect dialect;
    bool is_group; /* it has no entry of its own, and is known only from its subtests */
    bool is_setup;
};

struct verdicts {
    enum fail_value fail_value;
    struct test_cases cases; /* JUnit entries, until test_cases_name() makes tests of them */
    struct name_set names;
    VECTOR(uint8_t) outcomes;
    VECTOR(struct test_node) nodes;
    struct names failures; /* as in a spectrum, but also of tests that turn out not to count */
    struct names warnings;

    struct spelling_index by_name, by_alias, by_group;
};

/* A name that comes again keeps its worst verdict. */
MUST_CHECK culprit_status verdicts_add(struct verdicts *verdicts, struct span name,
                                       enum verdict verdict, culprit_error *error);

/* Sets *out to the test of that name, which is added as a group if there is none. */
MUST_CHECK culprit_status verdicts_add_group(uint32_t *out, struct verdicts *verdicts,
                                             struct span name, enum dialect dialect,
                                             culprit_error *error);

/* Another name that the test's coverage may have. Tests' own names come before it. */
MUST_CHECK culprit_status verdicts_add_alias(struct verdicts *verdicts, uint32_t test,
                                             struct span alias, culprit_error *error);

/* Call this after the last add, and before the first find. */
MUST_CHECK culprit_status verdicts_index(struct verdicts *verdicts, culprit_error *error);

/* Sets *out to the test that a name in coverage means, or NAME_NOT_FOUND. If it could mean several,
 * that is an error. `flattened` says that the tool wrote _ for every character but letters and
 * digits. */
MUST_CHECK culprit_status verdicts_find(uint32_t *out, const struct verdicts *verdicts,
                                        struct span name, bool flattened, culprit_error *error);

/* Likewise among the groups, which verdicts_find() never gives. */
MUST_CHECK culprit_status verdicts_find_group(uint32_t *out, const struct verdicts *verdicts,
                                              struct span name, culprit_error *error);

void verdicts_release(struct verdicts *verdicts);
