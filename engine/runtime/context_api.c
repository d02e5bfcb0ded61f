/* Making and freeing a context. */
#include "base/options.h"
#include "engine/runtime/workspace.h"
#include "engine/spectrum/limits.h"

#include <omp.h>

const char *culprit_version(void)
{
    return CULPRIT_VERSION;
}

static culprit_status choose_kernel(const struct kernel **out, const char *name,
                                    culprit_error *error)
{
    *out = kernel_fastest();
    if (!name || span_is_caseless(span_of(name), "auto"))
        return CULPRIT_OK;
    SCOPED_BUFFER(usable);
    const char *problem = "is not a kernel of this build";
    for (size_t i = 0; kernel_at(i); i++) {
        const struct kernel *kernel = kernel_at(i);
        const bool named = span_is_caseless(span_of(name), kernel->name);
        if (kernel_is_supported(kernel)) {
            if (named) {
                *out = kernel;
                return CULPRIT_OK;
            }
            buffer_printf(&usable, "%s%s", usable.size ? ", " : "", kernel->name);
        } else if (named) {
            problem = "needs instructions that this CPU lacks";
        }
    }
    return fail_argument(error, "'%s' %s; choose from %s", name, problem, buffer_text(&usable));
}

culprit_status culprit_context_new(culprit_context **out, const culprit_options *given,
                                   culprit_error *error)
{
    TRY_GIVEN(out, error);
    culprit_options options = CULPRIT_OPTIONS_INIT;
    TRY(options_take(&options, sizeof options, given, offsetof(culprit_options, on_progress),
                     "CULPRIT_OPTIONS_INIT", error));
    if (options.threads > THREADS_MAX)
        return fail_argument(error, "%u threads is past the limit of %u", options.threads,
                             THREADS_MAX);
    if (options.store_format > STORE_FORMAT_NEWEST)
        return fail_argument(error, "the newest store format is %d", STORE_FORMAT_NEWEST);
    const struct kernel *kernel;
    TRY(choose_kernel(&kernel, options.kernel, error));

    culprit_context *context = allocate_zeroed(1, sizeof *context);
    TRY_MEMORY(context, error);
    const struct allowance allowance = machine_allowance("");
    const unsigned chosen = options.threads ? options.threads : allowance.openmp_threads;
    const unsigned threads = chosen ? chosen : default_threads(&allowance, allowance.cpus);
    context->options = options;
    context->options.kernel = NULL;
    context->kernel = kernel;
    context->allowance = allowance;
    context->memory = options.memory ? options.memory : allowance.memory / 2;
    context->threads_chosen = chosen != 0;
    context->threads = MIN(MIN(threads, (unsigned)omp_get_thread_limit()), THREADS_MAX);
    context->l1_bytes = 32 * KIB;
    context->l2_bytes = 512 * KIB;
    pthread_mutex_init(&context->lock, NULL);
    *out = context;
    return CULPRIT_OK;
}

void culprit_context_free(culprit_context *context)
{
    if (!context)
        return;
    workspace_free_list(context->idle_workspaces);
    hardware_release(&context->hardware);
    pthread_mutex_destroy(&context->lock);
    free(context);
}
