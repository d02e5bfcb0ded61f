/* Mutants in a language with an agent. The agent proposes changes to a file's text, since only it
 * can parse that, and a mutant is the changed text. */
#pragma once

#include "collect/drivers/agents/state.h"

/* Has an agent do the task of these records, about one of the collector's sources. */
typedef culprit_status mutation_asker(struct buffer *answer, struct agent_build *build,
                                      uint32_t source, struct span records, culprit_error *error);

MUST_CHECK culprit_status agents_find_mutations(struct mutations *mutations, struct build *build,
                                                const struct wanted_mutations *wanted,
                                                mutation_asker *ask, culprit_error *error);

/* Always 1. Loading one file's mutant takes about as long as its tests do. */
size_t agents_group_size(const struct mutant *mutants, size_t count, bool probes_lines);

/* Writes the changed text, and names it in each request of the build. */
MUST_CHECK culprit_status agents_build_mutants(struct build **out, const struct build *original,
                                               struct mutant_group *group, culprit_error *error);
