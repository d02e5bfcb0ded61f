/* What the driver for Java keeps for a job. */
#pragma once

#include "collect/drivers/agents/state.h"

struct host {
    uint32_t place;
    pid_t process;
    int socket;
    char *messages_path;
};

typedef VECTOR(struct host) host_list; /* the one used last is last */

struct jvm_collector {
    struct agent_collector agents;
    char *agent_jar;
    host_list hosts;
    /* For each known case, whether a host gives it another verdict than its own command did. NULL
     * until that has been tried. */
    bool *is_unhostable;
    bool hosts_mislead; /* a batch has had to be run again by the project's own command */
};

static inline struct jvm_collector *jvm_collector_of(const struct build *build)
{
    return (struct jvm_collector *)build->collector;
}
