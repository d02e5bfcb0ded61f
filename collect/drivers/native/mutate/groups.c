#include "collect/drivers/native/mutate/groups.h"

#include "base/paths.h"
#include "collect/drivers/native/build/build.h"
#include "collect/drivers/native/mutate/schema.h"

/* Limits on the mutated copies in one build. More would save little, and make each fork slower. */
#define GROUP_BYTES_MAX (1 * MIB)
enum { GROUP_MUTANTS_MAX = 1000 };

_Static_assert(GROUP_MUTANTS_MAX <= (int)SCOUTED_MAX, "a scout has a mark for each mutant");

static size_t bytes_copied(const struct mutant *mutant, bool probes_lines)
{
    if (shares_a_copy(mutant, probes_lines))
        return 0;
    size_t bytes = 0;
    for (size_t i = 0; i < mutant->order; i++) {
        const struct node *function = function_of(mutant->mutations[i]);
        bytes += function->end - function->start;
    }
    return bytes;
}

size_t native_group_size(const struct mutant *mutants, size_t count, bool probes_lines)
{
    const size_t most = MIN(count, GROUP_MUTANTS_MAX);
    size_t size = 0, bytes = 0;
    for (; size < most && bytes < GROUP_BYTES_MAX; size++)
        if (can_be_copied(&mutants[size]))
            bytes += bytes_copied(&mutants[size], probes_lines);
    return size;
}

/* Writes the file's replacement in `folder`, unless the plan has one already. */
static culprit_status replace_file(struct plan *plan, const struct c_file *file,
                                   struct mutant_group *group, const char *folder,
                                   culprit_error *error)
{
    if (plan_replacement(plan, file->base.path))
        return CULPRIT_OK;
    SCOPED_FREE char *path = text_printf("%s/%zu.c", folder, names_count(&plan->originals));
    TRY_MEMORY(path, error);
    if (group->count == 1)
        TRY(schema_write_in_place(path, file, &group->mutants[0], error));
    else
        TRY(schema_write(path, file, group, error));
    TRY_MEMORY(names_add(&plan->originals, span_of(file->base.path)), error);
    TRY_MEMORY(names_add(&plan->replacements, span_of(path)), error);
    return CULPRIT_OK;
}

culprit_status native_build_mutants(struct build **out, const struct build *original,
                                    struct mutant_group *group, culprit_error *error)
{
    SCOPED(scratch_folder_remove) char *folder = NULL;
    unsigned number;
    TRY(session_new_folder(original->collector->session, &folder, &number, error));
    SCOPED_PLAN(plan);
    plan.counts_loops = true;
    /* With other rules, a private copy would compile every source again, and not only the mutated.
     */
    const bool is_project = original->recipe->project;
    if (is_project)
        TRY(plan_add_rules(&plan, &((const struct native_build *)original)->rules, error));
    else if (group->probes_lines)
        TRY(plan_add(&plan, ONLY(CRITERION_LINE), NULL, NULL, error));
    if (group->count > 1)
        schema_choose_members(group);
    for (size_t i = 0; i < group->count; i++) {
        const struct mutant *mutant = &group->mutants[i];
        for (size_t m = 0; m < mutant->order; m++)
            TRY(replace_file(&plan, c_file_of(mutant->mutations[m]), group, folder, error));
    }

    struct recipe quiet = *original->recipe;
    quiet.hides_failure = true;
    quiet.records_stacks &= is_project;
    const culprit_status status = native_build(out, original->collector, &quiet, &plan, error);
    if (*out) {
        (*out)->recipe = original->recipe;
        ((struct native_build *)*out)->target.may_rewind = group->count > 1;
        /* A test command may compile too. */
        ((struct native_build *)*out)->mutants_folder = TAKE(folder);
    }
    return status;
}
