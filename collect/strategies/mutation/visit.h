/* The loop that builds mutants in groups, and hands each to a visitor that runs its tests.
 *
 * Each group's scout runs first, if it has one, and spares a mutant the tests that do not infect
 * it. It also shows the tests that the mere building of the group has changed, such as one that
 * prints an address. Those could only give false kills, so they are not run on that group. */
#pragma once

#include "collect/strategies/mutation/baseline.h"

struct mutant_range {
    size_t first, end;
};

/* One mutant that has been built. */
struct built_mutant {
    const struct mutant *mutant;
    size_t index;              /* among all the mutants */
    const struct build *build; /* NULL if it does not compile */
    const struct built_group *group;
};

/* Of the chosen tests, it runs only those that may behave otherwise than in the baseline.
 * `expects_no_hang` is as in a test_batch. */
MUST_CHECK culprit_status run_mutant(struct outcomes *outcomes, const struct built_mutant *built,
                                     const bool *chosen, bool expects_no_hang,
                                     culprit_error *error);

/* Takes each `step` of mutants when it has been tested, or fewer at the end of the range. */
struct saver {
    culprit_status (*save)(void *data, struct mutant_range range, culprit_error *error);
    void *data;
    size_t step;
};

struct mutant_visitor {
    /* Called for each mutant, on any thread. */
    culprit_status (*test)(void *data, const struct built_mutant *built, culprit_error *error);
    void *data;
    const struct saver *saver; /* called on the caller's thread; it may be NULL */
    bool wants_lines;          /* probed in the mutants */
    bool scouts_only_failures;
    /* No mutant is begun after so long; 0 for no limit. The time counts from the end of the first
     * build, since one that took it all would have been for nothing. */
    double seconds;

    double started;       /* that time */
    double build_seconds; /* the time spent building is added to it */
};

/* Tests that are still running at this share of the time are stopped, as if they hung. */
#define OVERTIME_SHARE 1.5

/* How much of its time has passed, from 0 on. */
double visitor_share_of_time(const struct mutant_visitor *visitor);

MUST_CHECK culprit_status visit_mutants(const struct baseline *baseline,
                                        const struct mutant *mutants, struct mutant_range range,
                                        struct mutant_visitor *visitor, culprit_error *error);
