/* Choosing the functions of a build that can be mutated: those in C that libclang can read. */
#pragma once

#include "collect/collector/collector.h"
#include "collect/drivers/native/mutate/c_file.h"

/* The driver's `find_mutations`. */
MUST_CHECK culprit_status native_find_mutations(struct mutations *mutations, struct build *build,
                                                const struct wanted_mutations *wanted,
                                                culprit_error *error);
