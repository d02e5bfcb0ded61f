#include "collect/jobs/collection.h"

culprit_status collect_run(culprit_table **out, culprit_context *context,
                           const struct run_options *options, const culprit_output *output,
                           culprit_error *error)
{
    SCOPED(collection_release) struct collection job = {.options = options};
    TRY(collection_run(&job, context, error));
    TRY(collection_rank(&job, options->ranking,
                        (struct destination){.table = out, .output = output}, error));
    collection_note_search(&job, true);
    options->running.on_details(buffer_span(&job.search.patch));
    return CULPRIT_OK;
}
