/* What all the builds and test runs of one job share: limits, a scratch folder, and the warnings
 * that have been given. */
#pragma once

#include "base/names.h"
#include "engine/runtime/context.h"

#include <time.h>

struct session {
    /* Set by the caller. */
    culprit_context *context;
    double timeout;              /* seconds for a test, or 0 for the test's own or the default */
    uint64_t output_limit;       /* bytes that a test may write to any one file */
    uint64_t memory_limit;       /* bytes that a test's processes may hold */
    uint64_t build_memory_limit; /* likewise for a project's build, which may run its tests */
    bool always_spawns;          /* instead of forking tests from a waiting program */
    bool optimizes;              /* builds keep their own optimization flags */
    int interruption; /* a descriptor that becomes readable when work is to stop, or -1 */
    void (*on_warning)(const char *message); /* from any thread */
    void (*on_messages)(struct span text);   /* what a build that failed has printed */

    time_t began;
    char *folder;
    atomic_uint last_number; /* of the folders in it */
    pthread_mutex_t lock;    /* guards the warnings */
    struct name_set warnings;
};

#define DEFAULT_TIMEOUT 10.0
/* For a project's own tests, which may be long: the seconds in which no new case need begin. */
#define DEFAULT_IDLE_SECONDS 300.0
#define DEFAULT_OUTPUT_LIMIT (64 * MIB)

MUST_CHECK culprit_status session_begin(struct session *session, culprit_error *error);

/* Removes the scratch folder. */
void session_release(struct session *session);

/* Makes a numbered folder in the scratch folder. All such paths have one length, so that the layout
 * of a test's stack does not depend on which it gets. */
MUST_CHECK culprit_status session_new_folder(struct session *session, char **out, unsigned *number,
                                             culprit_error *error);

/* From any thread. Each different message is given once. */
void session_warn(struct session *session, const char *format, ...) PRINTF_LIKE(2, 3);

bool session_is_interrupted(const struct session *session);

#define fail_interrupted(error) fail(error, CULPRIT_IO_FAILED, "interrupted")
