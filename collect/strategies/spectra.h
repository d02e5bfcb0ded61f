/* Turning components and outcomes into a spectrum. */
#pragma once

#include "collect/collector/collector.h"
#include "engine/spectrum/builder.h"

/* `name`, followed by the criterion if the set has others too. NULL if memory ran out. */
MUST_CHECK char *name_version(const char *name, unsigned criteria, enum criterion criterion);

/* A spectrum of these components, for the caller to add tests and faults to. */
MUST_CHECK culprit_status begin_spectrum(culprit_builder **out, const struct components *components,
                                         culprit_context *context, const char *name,
                                         const char *program, culprit_error *error);

MUST_CHECK culprit_status add_component(culprit_builder *builder,
                                        const struct components *components, size_t index,
                                        culprit_error *error);

/* With its message, if it failed. Its row must follow. */
MUST_CHECK culprit_status add_test_name(culprit_builder *builder, const char *name,
                                        const struct outcome *outcome, culprit_error *error);

MUST_CHECK culprit_status add_outcome(culprit_builder *builder, const char *name,
                                      const struct projection *projection,
                                      const struct outcome *outcome, bool failed,
                                      culprit_error *error);

/* Adds every test that was not skipped. */
MUST_CHECK culprit_status add_outcomes(culprit_builder *builder,
                                       const struct components *components,
                                       const struct suite *suite, const struct outcomes *outcomes,
                                       culprit_error *error);

MUST_CHECK culprit_status finish_spectrum(culprit_spectrum **out, culprit_builder *builder,
                                          culprit_error *error);

/* Gives the warnings that the spectrum holds. */
void warn_of_spectrum(struct session *session, const culprit_spectrum *spectrum);
