#include "cli/command.h"
#include "cli/console.h"
#include "io/store/store.h"

struct storing {
    const struct invocation *invocation;
    culprit_writer *writer;
    size_t versions;
    uint64_t tests, rows;
};

/* A stored matrix is read only as it is written, too late to leave out. So check it first. */
static culprit_status keep_spectrum(void *data, size_t index, culprit_spectrum **spectrum,
                                    void *result, culprit_error *error)
{
    const struct invocation *invocation = ((struct storing *)data)->invocation;
    const struct store *store = corpus_store_of(invocation->corpus, index);
    if (store && option_given(&invocation->arguments, OPTION_KEEP_GOING))
        TRY(store_verify(store, *spectrum, error));
    *(culprit_spectrum **)result = TAKE(*spectrum);
    return CULPRIT_OK;
}

static culprit_status write_spectrum(void *data, size_t index, void *result, culprit_error *error)
{
    (void)index;
    struct storing *job = data;
    const culprit_spectrum *spectrum = *(culprit_spectrum **)result;
    job->versions++;
    job->tests += spectrum->tests;
    job->rows += spectrum->rows;
    return culprit_writer_add(job->writer, spectrum, error);
}

static void release_spectrum(void *result)
{
    culprit_spectrum_free(*(culprit_spectrum **)result);
}

culprit_status store_inputs(struct invocation *invocation)
{
    culprit_error *error = invocation->error;
    const char *output = option_text(&invocation->arguments, OPTION_OUTPUT_STORE);
    if (!output || strcmp(output, "-") == 0)
        return fail_argument(error, "name the store to write with -o STORE.h5");
    TRY(open_inputs(invocation));
    SCOPED_FREE char *path = NULL;
    TRY(cluster_store_path(&path, &invocation->cluster, output, error));
    const text_list *inputs = &invocation->arguments.inputs;
    if (invocation->cluster.transport &&
        corpus_is_stored_in(invocation->corpus, inputs->items, inputs->count, path)) {
        say_note("kept %s, which an earlier run finished", path);
        return CULPRIT_OK;
    }
    SCOPED(culprit_writer_drop) culprit_writer *writer = NULL;
    hold_interrupts();
    TRY(culprit_writer_new(&writer, invocation->context, path, error));
    remove_on_interrupt(writer_partial_path(writer));

    const struct visitor visitor = {
        .needs_names = true,
        .result_bytes_per_component = 200,
        .produce = keep_spectrum,
        .consume = write_spectrum,
        .release = release_spectrum,
        .result_size = sizeof(culprit_spectrum *),
    };
    struct storing job = {.invocation = invocation, .writer = writer};
    TRY(corpus_visit(invocation->corpus, &visitor, &job, error));
    if (invocation->skipped && !job.versions)
        return fail_input(error, "nothing could be read, so %s was not written", path);
    TRY(culprit_writer_commit(writer, error));
    say_note("wrote %s: %zu version%s, %llu test%s, %llu distinct row%s", path, job.versions,
             plural(job.versions), (unsigned long long)job.tests, plural(job.tests),
             (unsigned long long)job.rows, plural(job.rows));
    if (invocation->skipped)
        return fail_input(error, "%s lacks the %zu that could not be read; see the warnings above",
                          path, invocation->skipped);
    return CULPRIT_OK;
}

const struct command command_import = {
    .name = "import",
    .operands = "INPUT... -o STORE.h5 [OPTIONS]",
    .summary = "put coverage into a store, which is far smaller and faster to read",
    .details =
        "Reads every version of the inputs and writes them to one HDF5 store. Equal rows are "
        "kept once, and nothing is lost. An existing store is replaced only once the new one "
        "is complete.",
    .example = "datasets/siemens/siemens.tar.zst -o siemens.h5",
    .options = (const enum option[]){OPTION_OUTPUT_STORE, OPTION_KEEP_GOING, CLUSTER_OPTIONS,
                                     READING_OPTIONS, COMMON_OPTIONS},
    .run = store_inputs,
};
