/* A host is a JVM of culprit's own that stays for the whole job, so that its compiler and its test
 * framework are warm. It is started as the tests' own JVM was, which their agent has recorded as a
 * place. Each task gets the project's classes afresh, from a new class loader (host/Host.java). */
#pragma once

#include "collect/drivers/agents/logs.h"
#include "collect/drivers/jvm/state.h"

struct host_task {
    const struct agent_build *build;
    uint32_t place;
    struct span records; /* for its request */
    double seconds;      /* after which the host is killed */

    /* These are set when it has been run. */
    char *folder;
    struct run_end end;
    bool is_done; /* or else the host has died, and the next task starts another */
};

MUST_CHECK culprit_status host_run(struct host_task *task, culprit_error *error);
void host_task_release(struct host_task *task);

#define SCOPED_HOST_TASK SCOPED(host_task_release) struct host_task

/* For a task that must not end its host. Reads the answer that it has written. */
MUST_CHECK culprit_status host_ask(struct buffer *answer, struct host_task *task,
                                   culprit_error *error);

void hosts_release(host_list *hosts);
