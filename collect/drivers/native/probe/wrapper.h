/* The compiler wrapper: preprocess with the user's compiler, add probes, compile the result. */
#pragma once

#include "collect/collector/plan.h"

/* Names the plan's file, in the environment of a build. */
#define PLAN_VARIABLE "CULPRIT_PROBES"

struct wrapping {
    const struct plan *plan;
    const char *compiler;
    char *const *words;
    size_t count;

    int exit_status;       /* the compiler's */
    struct names warnings; /* those that did not go to a journal */
};

MUST_CHECK culprit_status wrap_compiler(struct wrapping *wrapping, culprit_error *error);
