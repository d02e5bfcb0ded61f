/* What the drivers with agents keep for a job and for a build, and how their languages differ. */
#pragma once

#include "collect/collector/collector.h"
#include "collect/drivers/agents/probe_table.h"
#include "collect/process/worker.h"

struct source_file {
    enum code_role role;
    uint32_t lines;
    char *package;  /* as a path; NULL in a language that declares none */
    uint32_t place; /* the first that loaded it, or NO_INDEX */
};

/* What the first run has shown of a test case. */
struct known_case {
    char *selector; /* by which its agent can run it again */
    uint32_t place; /* or NO_INDEX */
    enum verdict verdict;
};

struct mutable_source {
    struct mutable_file base;
    struct buffer text;
    uint32_t source;
};

struct agent_collector;

struct language {
    const char *name, *source_ending;
    unsigned criteria;          /* that its agent can probe */
    enum criterion cheapest;    /* of those. It serves to tell which files ran */
    bool times_own_tests;       /* its agent does, and limits their memory too */
    bool initializes_on_use;    /* a file's initializers run for its users, and not on import */
    const char *silence_advice; /* if no test was seen */
    const char *probing_advice;

    /* Optional. It may set the package and change the role, which the path alone has given. */
    bool (*examine_source)(struct source_file *source, const struct scope *scope, const char *path,
                           struct span text);

    /* Appends the variables that put the agent into a command, and readies the copy for it. */
    culprit_status (*prepare_run)(struct names *variables, const struct agent_collector *collector,
                                  const char *folder, culprit_error *error);

    /* Appends what a process has left in its stack file, as frames. Optional. */
    void (*put_last_stack)(struct buffer *out, struct span text, const char *copy);
};

struct agent_collector {
    struct collector base;
    const struct language *language;
    const struct project *project;
    struct worker_pool pool;
    struct names command; /* that runs the tests */
    struct buffer command_name;

    bool is_built;
    struct name_set source_paths; /* in the copy */
    VECTOR(struct source_file) sources;
    struct probe_table table;
    /* A place is what a process needs in order to run some tests again, in its agent's words. */
    struct name_set places;
    struct name_set case_names;
    VECTOR(struct known_case) cases; /* of each name */
    VECTOR(struct mutable_source *) mutable_files;
};

/* Agents add probes as code is loaded, so a build is no more than a plan. */
struct agent_build {
    struct build base;
    struct plan plan;
    char *mutant_folder;           /* with the code that replaces the project's; or NULL */
    struct buffer mutated_sources; /* the records that name its texts */
};

static inline struct agent_collector *agent_collector_of(const struct build *build)
{
    return (struct agent_collector *)build->collector;
}
