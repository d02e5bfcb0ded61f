#include "io/write/export.h"

#include "io/corpus/replacing.h"
#include "study/study.h"

struct exporting {
    struct export export;
    enum export_format format;
};

static culprit_status stage_version(void *data, size_t index, culprit_spectrum **spectrum,
                                    void *result, culprit_error *error)
{
    (void)result;
    const struct exporting *job = data;
    return export_stage(&job->export, index, *spectrum, job->format, error);
}

static void release_job(struct exporting *job)
{
    export_release(&job->export);
}

/* Nothing is moved until it is known that everything may be. */
static culprit_status place_versions(struct export *export, const culprit_corpus *corpus,
                                     culprit_error *error)
{
    const size_t count = culprit_corpus_size(corpus);
    for (size_t i = 0; i < count; i++)
        TRY(export_survey(export, i, culprit_corpus_name(corpus, i), error));
    TRY(corpus_check_outputs(corpus, &export->replaced, error));
    for (size_t i = 0; i < count; i++)
        TRY(export_check(export, i, culprit_corpus_name(corpus, i), error));
    TRY(job_complete(error));
    for (size_t i = 0; i < count; i++)
        TRY(export_place(export, i, culprit_corpus_name(corpus, i), error));
    return CULPRIT_OK;
}

culprit_status culprit_study_export(const char *folder, culprit_context *context,
                                    const culprit_input *input, const char *format,
                                    culprit_error *error)
{
    TRY_GIVEN(folder, error);
    SCOPED_STUDY(study);
    TRY(study_begin(&study, context, input, error));
    error = study.error;
    unsigned chosen;
    TRY(option_choose(&chosen, "format", format, EXPORT_FORMATS, error));
    TRY(study_open_corpus(&study));

    SCOPED(release_job) struct exporting job = {.format = (enum export_format)chosen};
    TRY(export_begin(&job.export, folder, error));
    const struct visitor visitor = {.needs_names = true, .produce = stage_version};
    TRY(corpus_visit(study.corpus, &visitor, &job, error));
    TRY(place_versions(&job.export, study.corpus, error));

    const size_t strangers = names_count(&job.export.strangers);
    if (strangers)
        job_warn("left %zu file%s in place that no export is known to have written, such as %s; "
                 "such a file may be read as part of the version in its folder",
                 strangers, plural(strangers), names_at(&job.export.strangers, 0));
    const size_t count = culprit_corpus_size(study.corpus);
    job_note("wrote %zu version%s below %s", count, plural(count), folder);
    study_warn_of_idle_options(&study);
    return CULPRIT_OK;
}
