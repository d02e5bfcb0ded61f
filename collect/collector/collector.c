#include "collect/collector/collector.h"

#include "base/paths.h"

void recipe_release(struct recipe *recipe)
{
    names_release(&recipe->sources);
    names_release(&recipe->flags);
    scope_release(&recipe->scope);
    scratch_folder_remove(&recipe->private_folder);
}

void fault_lines_release(struct fault_lines *found)
{
    free(found->components.items);
    names_release(&found->elsewhere);
}

void collector_free(struct collector *collector)
{
    if (collector)
        collector->driver->free_collector(collector);
}

void build_free(struct build *build)
{
    if (!build)
        return;
    free(build->name);
    buffer_release(&build->messages);
    for (size_t role = 0; role < CODE_ROLES; role++)
        name_set_release(&build->left_out[role]);
    driver_of(build)->free_build(build);
}

culprit_status build_rename(struct build *build, const char *name, culprit_error *error)
{
    if (!name)
        return CULPRIT_OK;
    char *copy = span_copy(span_of(name));
    TRY_MEMORY(copy, error);
    free(build->name);
    build->name = copy;
    return CULPRIT_OK;
}

culprit_status build_run(struct outcomes *outcomes, const struct build *build,
                         const struct test_batch *batch, culprit_error *error)
{
    TRY(outcomes_init(outcomes, batch->suite->tests.count, error));
    return driver_of(build)->run(outcomes, build, batch, error);
}

culprit_status build_components(struct components *components, const struct build *build,
                                enum criterion criterion, const char *folder, culprit_error *error)
{
    SCOPED(probe_list_release) struct probe_list list = {0};
    TRY(driver_of(build)->list_probes(&list, build, criterion, error));
    return components_make(components, &list, criterion, folder, error);
}

culprit_status build_projection(struct projection *out, const struct build *build,
                                const struct components *components, culprit_error *error)
{
    SCOPED(probe_list_release) struct probe_list list = {0};
    TRY(driver_of(build)->list_probes(&list, build, components->criterion, error));
    return components_project(out, components, &list, error);
}

bool begins_wanted_file(const struct wanted_mutations *wanted, size_t line)
{
    const struct component *all = wanted->lines->all.items;
    if (line && all[line].file == all[line - 1].file)
        return false;
    for (size_t c = line; c < wanted->lines->all.count && all[c].file == all[line].file; c++)
        if (!wanted->is_line_wanted || wanted->is_line_wanted[c])
            return true;
    return false;
}
