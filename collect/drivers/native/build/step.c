#include "collect/drivers/native/build/step.h"

#include "base/paths.h"
#include "collect/process/space.h"

#include <math.h>
#include <unistd.h>

culprit_status step_try(struct step *step, const struct native_build *build,
                        const struct names *words, const char *folder, culprit_error *error)
{
    SCOPED_NAMES(arguments);
    for (size_t i = 1; i < names_count(words); i++)
        TRY_MEMORY(names_add(&arguments, names_span(words, i)), error);
    /* A Makefile's $(PWD) would otherwise lead into the user's own folder. */
    SCOPED_NAMES(variables);
    TRY_MEMORY(names_add_all(&variables, &build->variables), error);
    SCOPED_FREE char *absolute = absolute_path(folder ? folder : ".");
    TRY_MEMORY(absolute && names_add_printf(&variables, "PWD=%s", absolute), error);
    SCOPED_WORKER(worker);
    TRY(worker_take(&worker, pool_of(build->base.collector), error));
    const struct launch launch = {
        .program = names_at(words, 0),
        .name = names_at(words, 0),
        .arguments = &arguments,
        .variables = &variables,
        .folder = folder,
        .timeout = INFINITY,
        .memory_limit =
            build->base.recipe->project ? build->base.collector->session->build_memory_limit : 0,
    };
    struct reply reply;
    TRY(worker_launch(worker, &launch, &reply, error));
    step->succeeded = reply.wait_status == 0;
    step->output.size = 0;
    TRY(worker_read(worker, STDOUT_FILENO, &step->output, error));
    TRY(worker_read(worker, STDERR_FILENO, &step->output, error));
    /* Even if it succeeded, since a build may carry on without what it could not compile. */
    if (reports_no_space(buffer_span(&step->output)) ||
        !free_bytes(build->base.collector->session->folder))
        return fail_no_space(error, "build the program");
    return CULPRIT_OK;
}

culprit_status step_fail(const struct step *step, struct native_build *build, const char *what,
                         culprit_error *error)
{
    const struct recipe *recipe = build->base.recipe;
    struct buffer *messages = &build->base.messages;
    messages->size = 0;
    if (recipe->project)
        put_relative_to(messages, buffer_span(&step->output), recipe->project->copy);
    else
        buffer_append(messages, step->output.data, step->output.size);
    if (span_contains(buffer_span(messages), "undefined reference"))
        buffer_append_text(
            messages,
            "culprit compiles at -O0; if the code needs its own -O flags, add --optimize\n");
    if (!recipe->hides_failure)
        build->base.collector->session->on_messages(buffer_span(messages));
    return fail_input(error, "the build of '%.500s' failed; its messages are above", what);
}

culprit_status step_run(struct native_build *build, const struct names *words, const char *folder,
                        const char *what, culprit_error *error)
{
    SCOPED_STEP(step);
    TRY(step_try(&step, build, words, folder, error));
    return step.succeeded ? CULPRIT_OK : step_fail(&step, build, what, error);
}
