#include "collect/drivers/native/native.h"

#include "base/paths.h"
#include "collect/drivers/native/build/build.h"
#include "collect/drivers/native/build/probe_tables.h"
#include "collect/drivers/native/build/project_build.h"
#include "collect/drivers/native/fault_lines.h"
#include "collect/drivers/native/mutate/groups.h"
#include "collect/drivers/native/mutate/mutations.h"
#include "collect/drivers/native/probe/compiler_call.h"
#include "collect/drivers/native/testing.h"

static void free_build(struct build *build)
{
    struct native_build *native = (struct native_build *)build;
    for (size_t i = 0; i < native->files.count; i++)
        c_file_free(native->files.items[i]);
    native_build_free(native);
}

static void free_collector(struct collector *collector)
{
    struct native_collector *native = (struct native_collector *)collector;
    worker_pool_release(&native->pool);
    layout_release(&native->layout);
    pthread_mutex_destroy(&native->copy_lock);
    free(collector);
}

static const struct driver native_driver = {
    .open_project = native_open_project,
    .build = native_build,
    .list_tests = native_list_tests,
    .run = native_run,
    .find_cases = native_find_cases,
    .list_probes = native_list_probes,
    .find_mutations = native_find_mutations,
    .group_size = native_group_size,
    .build_mutants = native_build_mutants,
    .find_fault_lines = native_find_fault_lines,
    .free_build = free_build,
    .free_collector = free_collector,
};

culprit_status native_collector_new(struct collector **out, struct session *session,
                                    culprit_error *error)
{
    SCOPED_FREE struct native_collector *native = allocate_zeroed(1, sizeof *native);
    TRY_MEMORY(native, error);
    native->base = (struct collector){.driver = &native_driver, .session = session};
    TRY(worker_pool_init(&native->pool, session, error));
    pthread_mutex_init(&native->copy_lock, NULL);
    *out = &TAKE(native)->base;
    return CULPRIT_OK;
}

bool is_native_source(const char *path)
{
    return strcmp(path_ending(path), ".c") == 0 || is_cxx_path(path);
}
