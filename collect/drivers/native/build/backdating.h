/* Make and Ninja rebuild by date. So in the user's own folder, objects and programs are backdated
 * before a build, to get probes into them. Those that it does not make again get their dates back.
 * Those that it makes are backdated once its tests have run, so that the user's next build takes
 * the probes out.
 *
 * A process of its own does all this, and so it is done even if culprit is killed. */
#pragma once

#include "base/names.h"

#include <sys/types.h>

struct backdater {
    pid_t process; /* 0 if there is none */
    int socket;
};

/* Backdates what is in the folders, and `program` unless it is NULL. `journal` will name the
 * build's other outputs. */
MUST_CHECK culprit_status backdater_begin(struct backdater *backdater, const struct names *folders,
                                          const char *program, const char *journal,
                                          culprit_error *error);
void backdater_end_build(struct backdater *backdater);
void backdater_end_tests(struct backdater *backdater);

/* For a private folder, where nothing needs to be undone. */
MUST_CHECK bool backdate_products(const char *folder);

/* Whether it is an object, a library or a program. */
bool is_product(const char *path);
