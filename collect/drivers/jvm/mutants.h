/* Mutants of Java. A host finds them with javac's syntax trees, and compiles each by itself. */
#pragma once

#include "collect/drivers/jvm/host.h"

MUST_CHECK culprit_status jvm_find_mutations(struct mutations *mutations, struct build *build,
                                             const struct wanted_mutations *wanted,
                                             culprit_error *error);

MUST_CHECK culprit_status jvm_build_mutants(struct build **out, const struct build *original,
                                            struct mutant_group *group, culprit_error *error);
