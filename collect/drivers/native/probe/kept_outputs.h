/* Many test commands compile their programs each time that they run, as a phony `make test` does.
 * Under mutation they run thousands of times, and a file of mutants takes seconds to compile. So
 * what a call makes is kept beside the mutants, and copied back when the same call comes again. */
#pragma once

#include "collect/collector/plan.h"
#include "collect/drivers/native/probe/compiler_call.h"

/* Where the call's output is kept. NULL if it is not to be: the build has no mutants, or the call
 * does not name its one output. */
MUST_CHECK char *kept_output_path(const struct plan *plan, const char *compiler,
                                  const struct compiler_call *call);

/* Replaces a file with a copy that has the same permissions. False if that could not be done, which
 * only costs a compilation. */
bool copy_output(const char *to, const char *from);
