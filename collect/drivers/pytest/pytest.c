#include "collect/drivers/pytest/pytest.h"

#include "base/paths.h"
#include "collect/drivers/agents/agents.h"
#include "collect/drivers/agents/command.h"
#include "collect/drivers/agents/mutations.h"
#include "collect/process/programs.h"
#include "collect/suite/words.h"

#include <errno.h>
#include <unistd.h>

struct pytest_collector {
    struct agent_collector agents;
    char *agent_folder;
    char *environment; /* the folder of the virtual one to use, or NULL */
};

bool is_python_environment(const char *folder)
{
    return has_file(folder, "pyvenv.cfg") || has_file(folder, "conda-meta");
}

/* An environment cannot be moved, and cached code names the files that it was made from. */
static enum treatment treatment_of(const char *path, const struct stat *status)
{
    const bool is_left_behind =
        S_ISDIR(status->st_mode) &&
        (is_among(base_name(path), "__pycache__ .tox .nox .pytest_cache .mypy_cache") ||
         is_python_environment(path));
    return is_left_behind ? TREAT_AS_ABSENT : TREAT_AS_SOURCE;
}

static culprit_status list_environments(struct names *folders, const char *root,
                                        culprit_error *error)
{
    SCOPED_NAMES(entries);
    TRY_MEMORY(list_folder(&entries, root, ".[!.]*") && list_folder(&entries, root, "*"), error);
    for (size_t i = 0; i < names_count(&entries); i++)
        if (is_python_environment(names_at(&entries, i)))
            TRY_MEMORY(names_add(folders, names_span(&entries, i)), error);
    return CULPRIT_OK;
}

/* The active one, or else the project's first that has pytest, or else its first. */
static const char *choose_environment(const struct names *own)
{
    const char *active = getenv("VIRTUAL_ENV");
    if (active && *active)
        return active;
    for (size_t i = 0; i < names_count(own); i++)
        if (has_file(names_at(own, i), "bin/pytest"))
            return names_at(own, i);
    return names_count(own) ? names_at(own, 0) : NULL;
}

static culprit_status choose_command(struct names *words, const char *environment,
                                     culprit_error *error)
{
    SCOPED_FREE char *pytest = NULL;
    TRY_MEMORY(find_program(&pytest, "pytest"), error);
    if (environment)
        TRY_MEMORY(names_add_printf(words, "%s/bin/python", environment), error);
    else
        TRY_MEMORY(add_words(words, pytest ? "pytest" : "python3"), error);
    if (environment || !pytest)
        TRY_MEMORY(add_words(words, "-m", "pytest"), error);
    return CULPRIT_OK;
}

static culprit_status open_project(struct project *project, struct collector *base,
                                   culprit_error *error)
{
    struct pytest_collector *collector = (struct pytest_collector *)base;
    SCOPED_NAMES(own);
    SCOPED_NAMES(usual);
    TRY(support_path(&collector->agent_folder, "pytest_agent", error));
    TRY(list_environments(&own, project->root, error));
    const char *environment = choose_environment(&own);
    if (environment)
        TRY_MEMORY(collector->environment = span_copy(span_of(environment)), error);
    TRY(choose_command(&usual, environment, error));
    TRY(agents_open_project(&collector->agents, project, &usual, treatment_of, error));

    /* For a command such as .venv/bin/pytest. */
    for (size_t i = 0; i < names_count(&own); i++) {
        SCOPED_FREE char *link = path_join(project->copy, base_name(names_at(&own, i)));
        TRY_MEMORY(link, error);
        if (symlink(names_at(&own, i), link) != 0 && errno != EEXIST)
            return fail_system(error, "create", link);
    }
    return CULPRIT_OK;
}

/* Appends NAME=VALUE, with a separator and what the variable holds now. */
static bool add_prefixed(struct names *variables, const char *name, const char *value,
                         const char *separator)
{
    const struct span now = span_of(getenv(name));
    return names_add_printf(variables, "%s=%s%s%s", name, value, now.size ? separator : "",
                            now.data);
}

static culprit_status prepare_run(struct names *variables, const struct agent_collector *agents,
                                  const char *folder, culprit_error *error)
{
    const struct pytest_collector *collector = (const struct pytest_collector *)agents;
    const struct project *project = agents->project;
    SCOPED_BUFFER(path);
    buffer_append_text(&path, collector->agent_folder);
    /* So the sources are tested, whether or not the project is installed. */
    if (!list_count(project->test_command))
        buffer_printf(&path, ":%s", project->copy);
    if (!list_count(project->test_command) && has_file(project->copy, "src") &&
        !has_file(project->copy, "src/__init__.py"))
        buffer_printf(&path, ":%s/src", project->copy);
    TRY_MEMORY(add_prefixed(variables, "PYTHONPATH", buffer_text(&path), ":"), error);
    TRY_MEMORY(add_prefixed(variables, "PYTEST_ADDOPTS", "-p culprit_agent.plugin", " "), error);
    TRY_MEMORY(names_add_printf(variables, "CULPRIT_RUN=%s", folder) && !path.failed, error);
    if (!collector->environment)
        return CULPRIT_OK;
    SCOPED_FREE char *programs = path_join(collector->environment, "bin");
    TRY_MEMORY(programs && add_prefixed(variables, "PATH", programs, ":"), error);
    return CULPRIT_OK;
}

/* faulthandler writes `File "PATH", line N in NAME` for each frame, the innermost first. */
static void put_last_stack(struct buffer *out, struct span text, const char *copy)
{
    enum { FRAMES_MAX = 12 };
    const char *current = memmem(text.data, text.size, "Current thread", strlen("Current thread"));
    struct span rest = span_from(text, current ? (size_t)(current - text.data) : 0);
    for (unsigned depth = 0; rest.size && depth < FRAMES_MAX;) {
        struct span frame = span_trim(span_next_field(&rest, '\n')), path;
        uint32_t line;
        if (span_skip_prefix(&frame, "File \"") && span_split_last(frame, '"', &path, &frame) &&
            span_starts_with(path, copy) && !span_contains(path, "/site-packages/") &&
            span_skip_prefix(&frame, ", line ") && span_take_digits(&frame, &line) &&
            span_skip_prefix(&frame, " in "))
            buffer_printf(out, "#%u %.*s at %.*s:%u\n", depth++, SPAN_ARGS(frame), (int)path.size,
                          path.data, line);
    }
}

static culprit_status ask_agent(struct buffer *answer, struct agent_build *build, uint32_t source,
                                struct span records, culprit_error *error)
{
    (void)source;
    return run_agent_task(answer, build, records, error);
}

static culprit_status find_mutations(struct mutations *mutations, struct build *build,
                                     const struct wanted_mutations *wanted, culprit_error *error)
{
    return agents_find_mutations(mutations, build, wanted, ask_agent, error);
}

/* A mutant that stops a file of tests from loading has failed them all. */
static culprit_status run(struct outcomes *outcomes, const struct build *build,
                          const struct test_batch *batch, culprit_error *error)
{
    if (batch->chosen && !memchr(batch->chosen, true, outcomes->count))
        return CULPRIT_OK;
    TRY(agents_run(outcomes, build, batch, error));
    for (size_t test = 0; batch_is_of_mutant(batch) && test < outcomes->count; test++)
        if (batch_has(batch, test) && !outcomes->items[test].ran)
            outcomes->items[test] = (struct outcome){.ran = true, .verdict = VERDICT_FAIL};
    return CULPRIT_OK;
}

static void free_collector(struct collector *base)
{
    struct pytest_collector *collector = (struct pytest_collector *)base;
    agents_release(&collector->agents);
    free(collector->agent_folder);
    free(collector->environment);
    free(collector);
}

static const struct language python = {
    .name = "Python",
    .source_ending = ".py",
    .criteria = ONLY(CRITERION_LINE) | ONLY(CRITERION_FUNCTION),
    .cheapest = CRITERION_FUNCTION,
    .silence_advice = "Activate the project's environment, or give its pytest command after --. "
                      "That must pass on PYTHONPATH, PYTEST_ADDOPTS and CULPRIT_RUN",
    .probing_advice = "if they import an installed copy of the project, install it with "
                      "'pip install -e', and if its code was left out above, use --include",
    .prepare_run = prepare_run,
    .put_last_stack = put_last_stack,
};

static const struct driver pytest_driver = {
    .lacks_branches = true,
    .lacks_topology = true,
    .open_project = open_project,
    .build = agents_build,
    .run = run,
    .find_cases = agents_find_cases,
    .list_probes = agents_list_probes,
    .find_mutations = find_mutations,
    .group_size = agents_group_size,
    .build_mutants = agents_build_mutants,
    .free_build = agents_free_build,
    .free_collector = free_collector,
};

culprit_status pytest_collector_new(struct collector **out, struct session *session,
                                    culprit_error *error)
{
    struct pytest_collector *collector = allocate_zeroed(1, sizeof *collector);
    TRY_MEMORY(collector, error);
    *out = &collector->agents.base;
    const struct collector base = {.driver = &pytest_driver, .session = session};
    return agents_init(&collector->agents, base, &python, error);
}
