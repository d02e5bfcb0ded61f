/* What came of running tests, whatever ran them. */
#pragma once

#include "collect/suite/suite.h"
#include "engine/spectrum/measurements.h"
#include "io/read/verdicts/test_cases.h"

/* A flood is a test that wrote more than the limit, and an exhaustion one that took more memory. */
enum ending { ENDING_EXIT, ENDING_CRASH, ENDING_HANG, ENDING_FLOOD, ENDING_EXHAUSTION, ENDINGS };

/* As much as a spreadsheet's cell holds. */
enum { KEPT_OUTPUT_MAX = 32000 };

/* Why a test has the verdict of one that was skipped. */
enum set_aside {
    SET_ASIDE_AS_SKIPPED,
    SET_ASIDE_AS_FLAKY,
    SET_ASIDE_AS_IGNORED,
    SET_ASIDE_REASONS
};

/* The lines that ran last before a failure, the latest first and each once. */
struct trail_step {
    uint32_t probe, age; /* the lines of one statement may have the same */
};
typedef VECTOR(struct trail_step) trail_steps;

struct outcome {
    bool ran; /* false if the test was not in the batch */
    enum ending ending;
    enum verdict verdict;
    enum set_aside set_aside;
    int status;      /* the exit status, or the number of the signal */
    uint64_t digest; /* a hash of the ending, the status, the output and the output files */
    long loops;      /* iterations, if the build counts them */
    uint64_t stack;  /* the most bytes of it in use, likewise */
    double seconds;
    char *output;  /* the start of it, without trailing white space, if the batch keeps output */
    char *message; /* why it failed, with its stack, if the batch explains failures */

    uint32_t probe_words;
    uint64_t *probes;   /* a bit for each probe of the build */
    uint64_t *infected; /* a bit for each mutant that the batch scouts for, or NULL */
    trail_steps trail;  /* of a failure, if the driver knows it */
};

/* An outcome for each test of a suite, in the suite's order. */
struct outcomes {
    struct outcome *items;
    size_t count;
};

/* Tests that are asked for together. They may run in any order, and share a process. */
struct test_batch {
    const struct suite *suite;
    const bool *chosen; /* a flag for each test of the suite, or NULL for all */

    /* Outcomes that these must equal to pass. If NULL or empty, each test judges itself. */
    const struct outcomes *reference;
    /* Outcomes of a sound program. A test hangs if it loops or runs far longer than it did there.
     * If NULL or empty, only the time limit applies. */
    const struct outcomes *typical;
    double deadline; /* by omp_get_wtime(), at which any test hangs; 0 for none */

    long variant;   /* which of the build's mutants to run, from 1; 0 for none */
    size_t scouted; /* if that is the build's scout: for how many mutants; else 0 */
    /* The mutant is of no use if it hangs. It gets less time, and no more tests after a hang. */
    bool expects_no_hang;
    bool keeps_output, explains_failures;
    bool wants_trails; /* even if that slows the tests down */
    bool is_serial;    /* its tests run one at a time */
    /* A case runs with all the others of its command, and not just with those of the batch. */
    bool runs_whole_commands;
    /* Warn at once of real files that tests changed. No other batch may be running. */
    bool reports_changed_files;
};

/* NULL if there are no outcomes. */
static inline const struct outcome *outcome_in(const struct outcomes *outcomes, size_t test)
{
    return outcomes && outcomes->count ? &outcomes->items[test] : NULL;
}

static inline bool batch_is_of_mutant(const struct test_batch *batch)
{
    return batch->variant && !batch->scouted;
}

static inline bool batch_has(const struct test_batch *batch, size_t test)
{
    return !batch->chosen || batch->chosen[test];
}

/* Whether the test ended by itself, and was not stopped at a limit. */
static inline bool outcome_is_finished(const struct outcome *outcome)
{
    return outcome->ending < ENDING_HANG;
}

bool outcome_ran_no_code(const struct outcome *outcome);

/* As many as that, none of which has run. */
MUST_CHECK culprit_status outcomes_init(struct outcomes *outcomes, size_t count,
                                        culprit_error *error);

void outcome_release(struct outcome *outcome);
void outcomes_release(struct outcomes *outcomes);

#define SCOPED_OUTCOMES(name) SCOPED(outcomes_release) struct outcomes name = {0}

/* As suite_keep() does for the tests. */
void outcomes_keep(struct outcomes *outcomes, const bool *kept);
