#include "collect/drivers/native/build/project_build.h"

#include "base/paths.h"
#include "collect/drivers/native/build/staleness.h"
#include "collect/drivers/native/build/stand_ins.h"
#include "collect/drivers/native/systems/recognition.h"
#include "collect/drivers/native/systems/system.h"
#include "collect/suite/words.h"
#include "engine/runtime/job.h"

#include <unistd.h>

/* A build system remembers these from its first run, and Make does not notice that they change. */
static void put_settings(struct buffer *out, const struct project *project,
                         const struct layout *layout)
{
    static const char *const variables[] = {
        "CC",       "CXX",     "CFLAGS",          "CXXFLAGS",
        "CPPFLAGS", "LDFLAGS", "CMAKE_GENERATOR", "CMAKE_BUILD_TYPE"};
    buffer_printf(out, "%s\n%s\n%s\n%s\n", layout->system ? layout->system->name : "",
                  layout->source, layout->build, span_of(project->build_command).data);
    for (size_t i = 0; i < names_count(&layout->options); i++)
        buffer_printf(out, "%s\n", names_at(&layout->options, i));
    for (size_t i = 0; i < COUNT_OF(layout->compilers); i++)
        buffer_printf(out, "%s\n", span_of(layout->compilers[i]).data);
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        buffer_printf(out, "%s=%s\n", variables[i], span_of(getenv(variables[i])).data);
    SCOPED_FREE char *source = path_join(project->root, layout->source);
    out->failed |= !source;
    if (source)
        put_build_defaults(out, source);
    /* As in make check CFLAGS=-DDEBUG. */
    for (size_t i = 1; i < list_count(project->test_command); i++)
        if (strchr(project->test_command[i], '=') && project->test_command[i][0] != '-')
            buffer_printf(out, "%s\n", project->test_command[i]);
}

static void note_choice(const struct project *project, const struct layout *layout)
{
    SCOPED_BUFFER(text);
    if (project->build_command)
        buffer_append_text(&text, "building with the given command");
    else if (layout->system)
        buffer_printf(&text, "building with %s", layout->system->name);
    else
        buffer_append_text(&text, "found no build system, so only the test command runs");
    if (*layout->source)
        buffer_printf(&text, " in %s/", layout->source);
    if (layout->is_configured)
        buffer_printf(&text, ", as configured in %s/", *layout->build ? layout->build : ".");
    job_note("%s; the private copy is %s", buffer_text(&text), project->copy);
}

culprit_status native_open_project(struct project *project, struct collector *collector,
                                   culprit_error *error)
{
    struct layout *layout = &((struct native_collector *)collector)->layout;
    TRY(layout_recognize(layout, project, error));
    SCOPED_BUFFER(settings);
    put_settings(&settings, project, layout);
    TRY_MEMORY(!settings.failed, error);
    TRY(project_open(project, collector->session, buffer_span(&settings), layout_treatment, error));
    note_choice(project, layout);
    return CULPRIT_OK;
}

static culprit_status prepare_compilers(struct native_build *build, culprit_error *error)
{
    const struct native_collector *collector = native_collector_of(&build->base);
    const char *workspace = build->base.recipe->project->workspace;
    SCOPED_FREE char *stand_ins = path_join(workspace, STAND_INS);
    TRY_MEMORY(stand_ins, error);
    SCOPED_FREE char *self = path_join(stand_ins, "culprit");
    build->plan_path = path_join(stand_ins, PLAN_BESIDE_STAND_INS);
    build->journal_path = path_join(workspace, "journal");
    TRY_MEMORY(self && build->plan_path && build->journal_path, error);
    if (!collector->has_built)
        TRY(make_stand_ins(stand_ins, error));
    const char *compilers[] = {getenv("CC"), getenv("CXX")};
    for (size_t i = 0; i < COUNT_OF(compilers); i++)
        if (collector->layout.compilers[i])
            compilers[i] = collector->layout.compilers[i];
    TRY_MEMORY(add_redirection(&build->variables, stand_ins, self, compilers), error);
    return CULPRIT_OK;
}

/* The sources are touched before the plan is replaced, so a job that is killed loses no change. */
static culprit_status change_plan(struct native_build *build, const struct plan *plan,
                                  culprit_error *error)
{
    const struct project *project = build->base.recipe->project;
    const bool is_repeat = native_collector_of(&build->base)->has_built;
    SCOPED_BUFFER(earlier);
    SCOPED_BUFFER(text);
    if (access(build->plan_path, F_OK) == 0)
        TRY(read_whole_file(&earlier, build->plan_path, GIB, error));
    put_builds_plan(&text, build, plan);
    TRY(journal_read(&build->journal, build->journal_path, error));
    const struct staleness staleness = {
        .journal = &build->journal,
        .copy = project->copy,
        .earlier_plan = buffer_span(&earlier),
        .plan = buffer_span(&text),
        .changes = is_repeat ? (struct mirror_changes){0} : project->changes,
    };
    TRY(touch_stale_sources(&staleness, error));
    TRY(journal_write_current(&build->journal, build->journal_path, error));
    return write_whole_file(build->plan_path, &text, error);
}

static culprit_status run_given_command(struct system_job *job, culprit_error *error)
{
    const struct project *project = job->project;
    SCOPED_FREE char *command = project_redirect(project, project->build_command);
    SCOPED_NAMES(words);
    TRY_MEMORY(command && add_words(&words, "/bin/sh", "-c", command), error);
    return run_build_that_may_test(job, &words, project->copy, project->build_command, error);
}

culprit_status build_project(struct native_build *build, const struct plan *plan,
                             culprit_error *error)
{
    struct native_collector *collector = native_collector_of(&build->base);
    struct layout *layout = &collector->layout;
    const struct project *project = build->base.recipe->project;
    build->target.hides_worker = true;
    TRY(plan_add_rules(&build->rules, plan, error));
    TRY(prepare_compilers(build, error));
    TRY(change_plan(build, plan, error));

    SCOPED(system_job_release) struct system_job job = {0};
    TRY(system_job_init(&job, build, error));
    culprit_status status = CULPRIT_OK;
    if (project->build_command)
        status = run_given_command(&job, error);
    else if (layout->system)
        status = layout->system->build(&job, error);
    if (status == CULPRIT_BAD_INPUT && !project->build_command)
        error_prefix(error, "if this is not how the project is built, give --build COMMAND");
    TRY(status);
    if (project->build_command && !collector->has_built)
        TRY(layout_recognize_built(layout, project, error));
    collector->has_built = true;
    return CULPRIT_OK;
}

static culprit_status add_given_command(struct suite *suite, const struct system_job *job,
                                        culprit_error *error)
{
    const struct project *project = job->project;
    const culprit_list given = project->test_command;
    SCOPED_NAMES(words);
    SCOPED_BUFFER(name);
    TRY_MEMORY(project_test_command(&words, &name, project), error);
    /* The Makefile is the project's, or else one that its build system has generated. */
    const bool is_bare_make = is_make(given[0]) && !named_build_folder(given);
    const char *folder = is_bare_make && has_makefile(job->folder) ? job->folder : project->copy;
    return add_test_command(suite, job, buffer_text(&name), &words, folder, error);
}

culprit_status list_project_tests(struct suite *suite, struct native_build *build,
                                  culprit_error *error)
{
    SCOPED(system_job_release) struct system_job job = {0};
    TRY(system_job_init(&job, build, error));
    const struct build_system *system = job.layout->system;
    const culprit_list given = job.project->test_command;
    suite->origin = job.project->root;
    TRY_MEMORY(suite->folder = span_copy(span_of(job.project->copy)), error);
    if (list_count(given) && !(system && system->is_own_test_command(given)))
        return add_given_command(suite, &job, error);
    if (system)
        TRY(system->list_tests(suite, &job, error));
    if (!suite->tests.count && list_count(given))
        return add_given_command(suite, &job, error);
    if (!suite->tests.count)
        TRY(list_test_programs(suite, &job, error));
    if (!suite->tests.count)
        return fail_input(
            error, "the build lists no test, and made no program that looks like one; give "
                   "the command that runs the tests after --, or switch them on with --build");
    return CULPRIT_OK;
}
