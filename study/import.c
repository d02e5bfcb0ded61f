#include "base/system.h"
#include "engine/spectrum/rows.h"
#include "io/corpus/replacing.h"
#include "io/store/store.h"
#include "study/cluster.h"
#include "study/study.h"

#include <inttypes.h>

struct import {
    const struct study *study;
    culprit_writer *writer;
    size_t versions;
    uint64_t tests, rows;
    const struct store *replaced; /* an input that the output takes the place of, or NULL */
    size_t kept_of_replaced;
};

/* A stored matrix is read only as it is written, too late to leave out. So check it first. */
static culprit_status keep_spectrum(void *data, size_t index, culprit_spectrum **spectrum,
                                    void *result, culprit_error *error)
{
    const struct study *study = ((struct import *)data)->study;
    const struct store *store = corpus_store_of(study->corpus, index);
    if (store && study->reading.keep_going)
        TRY(store_verify(store, *spectrum, error));
    /* The writer would do this one version at a time. */
    if (!(*spectrum)->row_hashes && study->context->options.store_format != 1)
        TRY(spectrum_hash_rows(&(*spectrum)->row_hashes, *spectrum, error));
    *(culprit_spectrum **)result = TAKE(*spectrum);
    return CULPRIT_OK;
}

static culprit_status write_spectrum(void *data, size_t index, void *result, culprit_error *error)
{
    struct import *job = data;
    job->kept_of_replaced += corpus_store_of(job->study->corpus, index) == job->replaced;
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

/* The store at the path, if it is among the inputs. */
static const struct store *find_replaced(const culprit_corpus *corpus, const char *path)
{
    const struct store *checked = NULL;
    for (size_t i = 0; i < culprit_corpus_size(corpus); i++) {
        const struct store *store = corpus_store_of(corpus, i);
        if (store && store != checked && is_same_file(store_name(store), path))
            return store;
        checked = store;
    }
    return NULL;
}

static culprit_status write_store(const struct study *study, const char *path, culprit_error *error)
{
    SCOPED(culprit_writer_drop) culprit_writer *writer = NULL;
    TRY(culprit_writer_new(&writer, study->context, path, error));
    const struct visitor visitor = {
        .needs_names = true,
        .result_bytes_per_component = 200,
        .produce = keep_spectrum,
        .consume = write_spectrum,
        .release = release_spectrum,
        .result_size = sizeof(culprit_spectrum *),
    };
    struct import job = {
        .study = study, .writer = writer, .replaced = find_replaced(study->corpus, path)};
    TRY(corpus_visit(study->corpus, &visitor, &job, error));
    if (study->skipped && !job.versions)
        return fail_input(error, "nothing could be read, so %s was not written", path);
    if (job.replaced && job.kept_of_replaced < store_size(job.replaced))
        return fail_input(error,
                          "%s was left as it is, since the versions of it that could not be read "
                          "would be lost; write the rest to another file",
                          path);
    TRY(job_complete(error));
    TRY(culprit_writer_commit(writer, error));
    job_note("wrote %s: %zu version%s, %" PRIu64 " test%s, %" PRIu64 " distinct row%s", path,
             job.versions, plural(job.versions), job.tests, plural(job.tests), job.rows,
             plural(job.rows));
    if (study->skipped)
        return fail_input(error, "%s lacks the %zu that could not be read; see the warnings above",
                          path, study->skipped);
    study_warn_of_idle_options(study);
    return CULPRIT_OK;
}

static culprit_status write_shard(const struct study *study, const char *folder,
                                  culprit_error *error)
{
    SCOPED_FREE char *path = NULL;
    TRY(shard_store_path(&path, study->reading.shard, folder, error));
    TRY(corpus_check_store_output(study->corpus, path, error));
    /* A store does not record how it was read, so one from an earlier run may differ in that. */
    if (input_changes_versions(&study->input) || !corpus_is_stored_in(study->corpus, path))
        return write_store(study, path, error);
    TRY(job_complete(error));
    job_note("kept %s, which an earlier run finished", path);
    return CULPRIT_OK;
}

/* Whether a store may replace one of the paths is the corpus's to say. */
static culprit_status check_path(const struct study *study, const char *path, culprit_error *error)
{
    SCOPED_OUTPUTS(replaced);
    TRY(outputs_add(&replaced, path, error));
    for (size_t i = 0; i < list_count(study->input.verdicts); i++)
        TRY(outputs_check_input(&replaced, study->input.verdicts[i], error));
    return output_check_folder(path, error);
}

culprit_status culprit_study_import(const char *path, culprit_context *context,
                                    const culprit_input *input, const culprit_import_options *given,
                                    culprit_error *error)
{
    TRY_GIVEN(path, error);
    SCOPED_STUDY(study);
    TRY(study_begin(&study, context, input, error));
    error = study.error;
    TAKE_OPTIONS(culprit_import_options, options, given, CULPRIT_IMPORT_OPTIONS_INIT, error);
    if (options.store_per_shard && !study.input.shards)
        return fail_argument(error, "`store_per_shard` needs the input to have a `shard`");
    if (!options.store_per_shard)
        TRY(check_path(&study, path, error));
    study.reading.output_path = path;
    study.reading.keep_going = options.keep_going;
    TRY(study_open_corpus(&study));
    if (options.store_per_shard)
        return write_shard(&study, path, error);
    TRY(corpus_check_store_output(study.corpus, path, error));
    return write_store(&study, path, error);
}
