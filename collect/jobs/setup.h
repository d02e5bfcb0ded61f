/* From a job's options to a session, a collector and a subject. */
#pragma once

#include "base/options.h"
#include "collect/collect.h"
#include "collect/sir/program.h"

struct setup {
    struct session session;
    struct collector *collector;
    struct project project; /* empty unless the subject is one */
};

/* For a C or C++ program. It starts as {0}, and must then stay where it is. */
MUST_CHECK culprit_status setup_begin(struct setup *setup, culprit_context *context,
                                      const struct running_options *options, culprit_error *error);

/* Ends every process, and removes the scratch folder. Free the builds first. */
void setup_release(struct setup *setup);

/* Checks the options, begins the setup, and reads the tests. */
MUST_CHECK culprit_status setup_subject(struct subject *subject, struct setup *setup,
                                        culprit_context *context,
                                        const struct subject_options *options,
                                        const struct running_options *running,
                                        culprit_error *error);

/* Whether culprit builds the program, and so can build it again. */
static inline bool can_build(const struct subject_options *options)
{
    return list_count(options->source) || options->build || options->project;
}

MUST_CHECK culprit_status add_cflags(struct names *flags, const struct running_options *options,
                                     culprit_error *error);

/* Release the cflags afterwards. */
MUST_CHECK culprit_status choose_sir_building(struct sir_building *building, const char *command,
                                              const char *program,
                                              const struct running_options *running,
                                              culprit_error *error);

/* The set of those that are named, or else lines. */
MUST_CHECK culprit_status choose_criteria(unsigned *criteria, culprit_list names,
                                          culprit_error *error);
