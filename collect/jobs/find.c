#include "base/system.h"
#include "collect/findings/findings.h"
#include "collect/jobs/collection.h"
#include "study/reading.h"
#include "study/version_sources.h"

#include <unistd.h>

enum { USUAL_TOP = 20, USUAL_FUNCTIONS_SHOWN = 6 };

struct find_job {
    struct collection collection;
    culprit_table *ranking;
    culprit_corpus *corpus;
    VECTOR(culprit_spectrum *) spectra;
    struct findings findings;
};

static void find_job_release(struct find_job *job)
{
    findings_release(&job->findings);
    for (size_t i = 0; i < job->spectra.count; i++)
        culprit_spectrum_free(job->spectra.items[i]);
    free(job->spectra.items);
    culprit_corpus_free(job->corpus);
    culprit_table_free(job->ranking);
    collection_release(&job->collection);
}

/* There is a version for each criterion. */
static culprit_status load_spectra(struct find_job *job, culprit_error *error)
{
    const char *const paths[] = {job->collection.store, NULL};
    TRY(culprit_corpus_open(&job->corpus, job->collection.study.context, paths, 1, error));
    for (size_t i = 0; i < culprit_corpus_size(job->corpus); i++) {
        TRY_MEMORY(vector_push(&job->spectra, NULL), error);
        TRY(culprit_corpus_load(&job->spectra.items[i], job->corpus, i, error));
    }
    job->findings.spectrum = job->spectra.items[0];
    return CULPRIT_OK;
}

static culprit_status gather_findings(struct find_job *job, culprit_error *error)
{
    struct collection *collection = &job->collection;
    culprit_rank_options ranking = *collection->options->ranking;
    TRY(study_open_sources(&job->findings.sources, &collection->study, collection->name, error));
    job->findings.method = collection->techniques.method;
    job->findings.functions_shown = ranking.top ? ranking.top : USUAL_FUNCTIONS_SHOWN;
    job->findings.repair = buffer_span(&collection->search.patch);
    if (!ranking.top)
        ranking.top = USUAL_TOP;
    if (!job->findings.spectrum->failing)
        return CULPRIT_OK;
    TRY(collection_rank(collection, &ranking, (struct destination){.table = &job->ranking}, error));
    for (size_t i = 0; i < job->spectra.count; i++)
        TRY(findings_add(&job->findings, job->spectra.items[i], job->ranking, error));
    return CULPRIT_OK;
}

/* The standard output is for the table alone, so the rest goes with the messages. */
static culprit_status write_table(struct find_job *job, const culprit_output *output,
                                  culprit_error *error)
{
    const struct run_options *options = job->collection.options;
    SCOPED_BUFFER(text);
    put_failures_plainly(&text, &job->findings);
    TRY_MEMORY(!text.failed, error);
    options->running.on_details(buffer_span(&text));
    TRY(collection_rank(&job->collection, options->ranking, (struct destination){.output = output},
                        error));
    collection_note_search(&job->collection, true);
    options->running.on_details(buffer_span(&job->collection.search.patch));
    return CULPRIT_OK;
}

culprit_status collect_find(bool *tests_failed, culprit_context *context,
                            const struct run_options *options, const culprit_output *output,
                            culprit_error *error)
{
    static const struct {
        const char *format;
        void (*put)(struct buffer *out, struct findings *findings);
    } forms[] = {{"table", put_findings_plainly},
                 {"markdown", put_findings_as_markdown},
                 {"editor", put_findings_for_editor}};
    SCOPED(find_job_release) struct find_job job = {.collection.options = options};
    TRY(collection_run(&job.collection, context, error));
    TRY(load_spectra(&job, error));
    *tests_failed = job.findings.spectrum->failing;
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (!span_is_caseless(span_of(output->format), forms[i].format))
            continue;
        SCOPED_BUFFER(text);
        TRY(gather_findings(&job, error));
        collection_note_search(&job.collection, false);
        forms[i].put(&text, &job.findings);
        return write_out(STDOUT_FILENO, "the standard output", &text, error);
    }
    return write_table(&job, output, error);
}
