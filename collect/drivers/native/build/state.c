#include "collect/drivers/native/build/state.h"

#include "base/paths.h"

#include <sys/mman.h>

void put_builds_plan(struct buffer *out, const struct native_build *build,
                     const struct plan *wanted)
{
    const struct recipe *recipe = build->base.recipe;
    struct plan plan = *wanted;
    plan.journal = build->journal_path;
    plan.optimizes = build->base.collector->session->optimizes;
    plan.scope = recipe->scope;
    plan.cases = recipe->cases;
    plan.records_stacks = recipe->records_stacks;
    plan.has_no_server = recipe->project;
    if (recipe->private_folder)
        plan.flags = recipe->flags;
    plan_put(out, &plan);
}

static bool file_has_text(const char *path, const char *text)
{
    SCOPED_BUFFER(bytes);
    return read_whole_file(&bytes, path, GIB, NULL) == CULPRIT_OK &&
           span_contains(buffer_span(&bytes), text);
}

/* The journal knows nothing of ar. An archive of this build's may hold only code that is left out.
 */
static bool has_probes_or_is_ours(const struct native_build *build, const char *archive)
{
    SCOPED_FREE char *folder = folder_of(archive);
    for (struct event event = {0}; folder && journal_next(&event, &build->journal);)
        if (span_is(event.name, EVENT_MADE) && span_ends_with(event.fields, ".o") &&
            span_starts_with(event.fields, folder) && build->base.recipe->scope.kind)
            return true;
    return file_has_text(archive, "culprit_attach");
}

static culprit_status warn_of_stale_input(const struct native_build *build, culprit_error *error)
{
    SCOPED_NAME_SET(seen);
    for (struct event event = {0}; journal_next(&event, &build->journal);)
        if (span_is(event.name, EVENT_MADE))
            TRY_MEMORY(name_set_add(&seen, event.fields) != NAME_NOT_FOUND, error);
    for (struct event event = {0}; journal_next(&event, &build->journal);) {
        const size_t known = names_count(&seen.names);
        if (!span_is(event.name, EVENT_LINKED) || span_starts_with(event.fields, "/usr/") ||
            name_set_add(&seen, event.fields) != known)
            continue;
        const char *path = names_at(&seen.names, known);
        if (strcmp(path_ending(path), ".a") == 0 && has_probes_or_is_ours(build, path))
            continue;
        session_warn(build->base.collector->session,
                     "%s was not compiled by this build, so it may have no probes; make --build "
                     "clean first",
                     path);
        break;
    }
    return CULPRIT_OK;
}

culprit_status take_journal(struct native_build *build, culprit_error *error)
{
    const struct project *project = build->base.recipe->project;
    TRY(journal_read(&build->journal, build->journal_path, error));
    for (struct event event = {0}; journal_next(&event, &build->journal);) {
        SCOPED_BUFFER(text);
        if (span_is(event.name, EVENT_LEFT_OUT)) {
            const struct span path = span_next_field(&event.fields, '\t');
            const unsigned role = event.fields.size ? (unsigned)(event.fields.data[0] - '0') : 0;
            TRY_MEMORY(name_set_add(&build->base.left_out[role % CODE_ROLES], path) !=
                           NAME_NOT_FOUND,
                       error);
        } else if (span_is(event.name, EVENT_WARNING) && project) {
            put_relative_to(&text, event.fields, project->copy);
        } else if (span_is(event.name, EVENT_WARNING)) {
            buffer_append(&text, event.fields.data, event.fields.size);
        }
        if (text.size)
            session_warn(build->base.collector->session, "%s", buffer_text(&text));
    }
    return project ? CULPRIT_OK : warn_of_stale_input(build, error);
}

void native_build_free(struct native_build *build)
{
    backdater_end_tests(&build->backdater);
    if (build->target.registry)
        munmap(build->target.registry, sizeof *build->target.registry);
    scratch_folder_remove(&build->target.folder);
    scratch_folder_remove(&build->mutants_folder);
    free(build->target.program);
    free(build->files.items);
    free(build->plan_path);
    free(build->journal_path);
    names_release(&build->variables);
    plan_release(&build->rules);
    journal_release(&build->journal);
    free(build);
}
