/* The probes that GZoltar 1.7 puts into a Java class: one for each line of each method, in the
 * order of the bytecode. */
#pragma once

#include "base/names.h"

/* Adds a name such as shop$Cart#add(int):41 for each, if `owner` is shop$Cart#. It adds too few if
 * the bytes are not a whole class file. */
MUST_CHECK culprit_status list_class_probes(struct names *probes, struct span class_file,
                                            struct span owner, culprit_error *error);
