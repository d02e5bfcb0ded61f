/* Stops a running test that takes too much memory, prints too much or gets nowhere.
 *
 * A limit on the address space would break AddressSanitizer, which reserves terabytes. So the
 * watchdog adds up what the test's processes really hold, many times a second. It first aborts just
 * the process to blame, which then leaves its stack, and lets a script go on to its next test. */
#pragma once

#include "collect/process/marks.h"
#include "collect/suite/outcome.h"

#include <sys/types.h>

#define WATCHDOG_SECONDS 0.05 /* between checks */

/* From its first signal to its last. */
#define WATCHDOG_GRACE_SECONDS 1.0

struct watchdog {
    /* Set by the caller. Each limit may be 0 for none. */
    pid_t server; /* the leader of the test's session */
    struct mark_log *log;
    int output; /* a descriptor */
    uint64_t memory_limit, output_limit;
    double seconds;              /* for the whole test */
    double idle_seconds;         /* in which no program and no case begins */
    const char *progress_folder; /* if given, idleness is when its logs exist and do not grow */

    enum ending reason; /* why it last stopped a process; ENDING_EXIT if it never did */
    double began, progressed, stopped;
    uint64_t progress;
};

/* `now` is in seconds, on any clock. */
void watchdog_check(struct watchdog *watchdog, double now);
