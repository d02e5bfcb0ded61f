/* Mutants of Java. A host finds them with javac's syntax trees, and compiles each by itself. */
#pragma once

#include "collect/drivers/jvm/host.h"

MUST_CHECK culprit_status jvm_find_mutations(struct mutations *mutations, struct build *build,
                                             const struct components *lines, unsigned operators,
                                             culprit_error *error);

size_t jvm_group_size(const struct mutant *mutants, size_t count, bool probes_lines);

MUST_CHECK culprit_status jvm_build_mutants(struct build **out, const struct build *original,
                                            struct mutant_group *group, culprit_error *error);

void mutable_files_release(struct jvm_collector *collector);
