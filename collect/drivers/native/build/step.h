/* One command of a build. It runs on a worker, so that all its processes end with it. */
#pragma once

#include "collect/drivers/native/build/state.h"

struct step {
    bool succeeded;
    struct buffer output; /* and then its messages */
};

static inline void step_release(struct step *step)
{
    buffer_release(&step->output);
}

#define SCOPED_STEP(name) SCOPED(step_release) struct step name = {0}

/* The first word is the program. Only a full disk or a lack of processes is an error. */
MUST_CHECK culprit_status step_try(struct step *step, const struct native_build *build,
                                   const struct names *words, const char *folder,
                                   culprit_error *error);

/* Shows the step's output, and fails. `what` was being built. */
MUST_CHECK culprit_status step_fail(const struct step *step, struct native_build *build,
                                    const char *what, culprit_error *error);

/* Both of those. */
MUST_CHECK culprit_status step_run(struct native_build *build, const struct names *words,
                                   const char *folder, const char *what, culprit_error *error);
