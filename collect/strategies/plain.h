/* The plain strategy: one build with every probe that is wanted, and one run of every test. */
#pragma once

#include "collect/strategies/subject.h"

struct plain_run {
    struct subject *subject; /* set by the caller */
    struct build *build;
    struct outcomes outcomes;

    /* Optional. It may add measurements to each spectrum before that is stored. */
    culprit_status (*measure)(void *data, culprit_spectrum *spectrum, const struct plain_run *run,
                              const struct components *components, culprit_error *error);
    void *data;
};

MUST_CHECK culprit_status plain_collect(struct plain_run *run, const struct plan *plan,
                                        culprit_error *error);
void plain_release(struct plain_run *run);

/* `program` may be NULL. */
MUST_CHECK culprit_status plain_make_spectrum(culprit_spectrum **out, const struct plain_run *run,
                                              const struct components *components, const char *name,
                                              const char *program, culprit_error *error);

/* Stores a version for each of a set of criteria. If there is one, it is named `program`; if there
 * are several, they are named program/criterion. */
MUST_CHECK culprit_status plain_store(culprit_writer *writer, const struct plain_run *run,
                                      unsigned criteria, const char *program, culprit_error *error);
