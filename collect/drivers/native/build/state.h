/* What the native driver keeps of its job and of each build, and tells its compiler wrapper. */
#pragma once

#include "collect/collector/collector.h"
#include "collect/drivers/native/build/backdating.h"
#include "collect/drivers/native/build/journal.h"
#include "collect/drivers/native/systems/layout.h"
#include "collect/process/worker.h"

struct native_collector {
    struct collector base;
    struct worker_pool pool;

    /* Of a project. */
    struct layout layout;
    bool has_built;            /* in this job, so the copy needs no more configuring */
    pthread_mutex_t copy_lock; /* its tests share its files, so only one batch runs at a time */
};

struct native_build {
    struct build base;
    struct target target;
    struct names variables; /* for the commands that make it */
    char *plan_path, *journal_path;
    struct plan rules; /* of a project's plan */
    struct journal journal;
    struct backdater backdater;
    char *mutants_folder;          /* that its plan's replacements are in, or NULL */
    VECTOR(struct c_file *) files; /* those that have been parsed for mutation */
};

static inline struct native_collector *native_collector_of(const struct build *build)
{
    return (struct native_collector *)build->collector;
}

static inline struct worker_pool *pool_of(struct collector *collector)
{
    return &((struct native_collector *)collector)->pool;
}

static inline const struct target *target_of(const struct build *build)
{
    return &((const struct native_build *)build)->target;
}

/* Appends the text of the plan as the build's wrapper is to have it. */
void put_builds_plan(struct buffer *out, const struct native_build *build,
                     const struct plan *wanted);

/* Reads the journal, gives its warnings, and notes what it left out. Tests may compile too, so it
 * may be called again after them. */
MUST_CHECK culprit_status take_journal(struct native_build *build, culprit_error *error);

/* Its files must have been freed. */
void native_build_free(struct native_build *build);
