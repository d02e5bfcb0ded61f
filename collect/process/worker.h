/* A worker runs one process after another for one thread. It has a server that forks and watches
 * them (server/server.c), shared memory for their probes and their output, and a sandbox. Idle
 * workers wait in a pool, so that their servers and sandboxes are used again. */
#pragma once

#include "collect/process/marks.h"
#include "collect/process/sandbox.h"
#include "collect/process/server/protocol.h"
#include "collect/process/session.h"
#include "collect/suite/outcome.h"

#include <sys/types.h>

enum { STANDARD_STREAMS = 3 };

struct worker_pool {
    struct session *session;
    char *launcher;       /* the server for programs that cannot be their own */
    unsigned generation;  /* grows when a build may have changed the user's folders */
    pthread_mutex_t lock; /* guards the idle workers */
    struct worker *idle;
};

struct worker {
    struct worker_pool *pool;
    struct worker *next; /* among the idle */
    char *folder;
    struct sandbox sandbox;
    unsigned generation; /* the pool's, when the sandbox was made */

    int streams[STANDARD_STREAMS], hits_descriptor;
    char *input_path; /* opens streams[0] */
    struct hits *hits;
    struct marks marks;
    enum ending stop_reason; /* why the watchdog stopped a process of the last launch, if it did */

    pid_t server;
    int control;
    /* These four are the numbers of targets, or 0 for none. */
    unsigned serves_build;  /* whose program the server is; with none, it is the launcher */
    unsigned units_build;   /* whose probes it records */
    unsigned refused_build; /* whose program turned out unable to serve */
    unsigned forked_build;  /* whose rewinding server has died under a test */
    bool rewinds;           /* the server does */
    struct buffer at_start; /* the probes that ran before the server did, as in libraries */
    struct buffer message;
};

MUST_CHECK culprit_status worker_pool_init(struct worker_pool *pool, struct session *session,
                                           culprit_error *error);

/* Ends every server. All workers must have been returned. */
void worker_pool_release(struct worker_pool *pool);

/* Warns now of the real files that tests have changed. No test may be running. */
void worker_pool_report_changed_files(struct worker_pool *pool);

/* An idle worker, or else a new one. */
MUST_CHECK culprit_status worker_take(struct worker **out, struct worker_pool *pool,
                                      culprit_error *error);
void worker_return(struct worker **worker);

#define SCOPED_WORKER(name) SCOPED(worker_return) struct worker *name = NULL /* NOLINT */

#define PROGRAM_LINKS "bin" /* in a target's folder */

/* A build's program, and the probes that it has. */
struct target {
    unsigned number;
    char *folder; /* holds the registry and the units' tables */
    struct registry *registry;
    char *program; /* absolute; NULL if each test names its own */
    bool can_serve;
    bool hides_worker; /* its tests find their worker with no variable to tell them */
    bool is_on_path;   /* it may start itself by name, and so has a link in PROGRAM_LINKS */
    bool may_rewind;   /* its server is to do that instead of forking (server/rewind.h) */
};

struct launch {
    const struct target *target; /* NULL for a command with no probes, such as a build */
    const char *program;         /* NULL for the target's */
    const char *name;            /* its argv[0] */
    const struct names *arguments, *variables;
    const char *folder, *input_path;
    double timeout;
    double idle_seconds;         /* in which no program and no case need begin; 0 for no limit */
    const char *progress_folder; /* where agents log their cases, if they do; else NULL */
    uint64_t memory_limit;       /* 0 for none */
    struct marking marking;
    double cpu_seconds;    /* it gets SIGPROF after so many; 0 for no limit */
    uint64_t output_limit; /* 0 for none */
    bool writes_any_files; /* that limit is then for its output alone */
    bool merges_outputs;   /* its messages go where its output does */
    long variant, fuel;
    unsigned long stack_allowance; /* 0 for any */
};

/* The `wait_status` after a rewinding server has died. The process must then be run again. */
enum { LAUNCH_AGAIN = -1 };

/* Runs a process to its end. Its hits and its two outputs stay in the worker until the next. */
MUST_CHECK culprit_status worker_launch(struct worker *worker, const struct launch *launch,
                                        struct reply *reply, culprit_error *error);

/* Appends the output or the messages of the last process. */
MUST_CHECK culprit_status worker_read(const struct worker *worker, int stream, struct buffer *out,
                                      culprit_error *error);

static inline uint32_t target_probes(const struct target *target)
{
    const uint32_t probes = target->registry->probes;
    return MIN(probes, (uint32_t)PROBES_MAX);
}
