#include "collect/drivers/native/probe/test_names.h"

#include "collect/suite/words.h"

#define TEST_WORDS "test tests unit case cases suite suites check checks"
#define HARNESS_WORDS TEST_WORDS " main run runner all do the init cleanup"
/* test_add and test_report may as well be the tests of add() and report(). */
#define DOUBTFUL_WORDS                                                                         \
    "one single exec execute begin end start finish done report summary result results print " \
    "usage "                                                                                   \
    "help assert fail failed pass passed ok skip log helper register add reset"
#define COUNTER_WORDS                                                                            \
    TEST_WORDS " n nb nr no num number of count counter cnt total g s m global current any has " \
               "is assert asserts assertion assertions minunit mu"

static bool has_only_words(struct span name, const char *words)
{
    for (struct span word; (word = next_name_word(&name)).size;)
        if (!is_among_caseless(word, words))
            return false;
    return true;
}

static bool sounds_like_case(struct span name)
{
    struct span rest = name;
    const struct span first = next_name_word(&rest);
    return span_starts_with(name, "test") || name_has_word(name, "test tests should") ||
           (rest.size && is_among_caseless(first, "check spec tst t it"));
}

enum test_name classify_function(struct span name)
{
    const bool is_fixture_only =
        has_only_words(name, TEST_WORDS " group global setup teardown set up tear down");
    const bool is_unitys_fixture =
        span_ends_with(name, "_SETUP") || span_ends_with(name, "_TEAR_DOWN");
    if (is_fixture_only || is_unitys_fixture || !sounds_like_case(name)) {
        if (name_has_word(name, "setup") ||
            (name_has_word(name, "set") && name_has_word(name, "up")))
            return NAME_OF_SET_UP;
        if (name_has_word(name, "teardown tear"))
            return NAME_OF_TEAR_DOWN;
    }
    const bool is_unitys_runner = span_starts_with(name, "TEST_") && span_ends_with(name, "_run");
    if (is_unitys_runner || has_only_words(name, HARNESS_WORDS))
        return NAME_OF_HARNESS;
    if (has_only_words(name, HARNESS_WORDS " " DOUBTFUL_WORDS))
        return span_starts_with(name, "test") ? NAME_OF_CASE_OR_HARNESS : NAME_OF_HARNESS;
    return sounds_like_case(name) ? NAME_OF_CASE : NAME_OF_OTHER;
}

#define FAILURE_WORDS "fail fails failed failure failures errors errs"

/* A letter may be joined to its front, as in nfailed. */
bool counts_failures(struct span name)
{
    bool has_failure = false;
    for (struct span word; (word = next_name_word(&name)).size;) {
        const bool is_failure = is_among_caseless(word, FAILURE_WORDS) ||
                                is_among_caseless(span_from(word, 1), FAILURE_WORDS);
        if (!is_failure && !is_among_caseless(word, COUNTER_WORDS))
            return false;
        has_failure |= is_failure;
    }
    return has_failure;
}

bool counts_skips(struct span name)
{
    return name_has_word(name, "skipped ignored") && name_has_word(name, "test tests") &&
           has_only_words(name, "skipped ignored " COUNTER_WORDS);
}
