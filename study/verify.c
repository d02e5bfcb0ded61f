#include "io/store/store.h"
#include "study/study.h"

static const struct column columns[] = {TEXT_COLUMN("version"), TEXT_COLUMN("status"),
                                        TEXT_COLUMN("problem")};

enum { CASUALTIES_NAMED = 5 };

struct casualties {
    size_t count;
    struct buffer names; /* of the first few */
};

struct verification {
    const struct study *study;
    struct rows *rows;
    size_t intact, damaged, unchecked;

    /* Versions share chunks, so one problem may be that of many. */
    struct name_set problems;
    VECTOR(struct casualties) casualties; /* of each */
};

static void verification_release(struct verification *job)
{
    for (size_t i = 0; i < job->casualties.count; i++)
        buffer_release(&job->casualties.items[i].names);
    free(job->casualties.items);
    name_set_release(&job->problems);
}

static bool note_casualty(struct verification *job, const char *version, const char *problem)
{
    const uint32_t number = name_set_add(&job->problems, span_of(problem));
    if (number == NAME_NOT_FOUND ||
        (number == job->casualties.count && !vector_push(&job->casualties, (struct casualties){0})))
        return false;
    struct casualties *casualties = &job->casualties.items[number];
    if (casualties->count++ < CASUALTIES_NAMED)
        buffer_printf(&casualties->names, "%s%.100s", casualties->names.size ? ", " : "", version);
    return true;
}

static void report_shared_damage(struct verification *job)
{
    for (size_t i = 0; i < job->casualties.count; i++) {
        struct casualties *casualties = &job->casualties.items[i];
        struct span problem = names_span(&job->problems.names, i);
        span_split_last(problem, ';', &problem, NULL);
        if (casualties->count > 1)
            job_say(CULPRIT_PROBLEM, "%.*s; that takes %zu versions with it: %s%s",
                    (int)problem.size, problem.data, casualties->count,
                    buffer_text(&casualties->names),
                    casualties->count > CASUALTIES_NAMED ? ", and the others that the table lists"
                                                         : "");
    }
}

static void put_row(struct rows *rows, const char *version, const char *status, const char *problem)
{
    rows_text(rows, span_of(version));
    rows_text(rows, span_of(status));
    rows_text(rows, span_of(problem));
}

/* A file that is missing, forbidden, too new or of another kind may well be whole. */
static bool is_damage(const char *version, const culprit_error *reason)
{
    return reason->status == CULPRIT_BAD_INPUT &&
           (version || strstr(reason->message, ": damaged "));
}

/* The first problem of each kind is said at once, and so is any that has no row to be in. */
static void note_problem(void *data, const char *version, const culprit_error *reason)
{
    struct verification *job = data;
    const bool is_damaged = is_damage(version, reason);
    size_t *count = is_damaged ? &job->damaged : &job->unchecked;
    if (!*count || !version)
        job_say(CULPRIT_PROBLEM, "%s", reason->message);
    ++*count;
    if (version && is_damaged)
        job->rows->failed |= !note_casualty(job, version, reason->message);
    if (version)
        put_row(job->rows, version, is_damaged ? "damaged" : "unreadable", reason->message);
}

static culprit_status check_version(void *data, size_t index, culprit_spectrum **spectrum,
                                    void *result, culprit_error *error)
{
    (void)result;
    const struct verification *job = data;
    const struct store *store = corpus_store_of(job->study->corpus, index);
    return store ? store_verify(store, *spectrum, error) : CULPRIT_OK;
}

static culprit_status note_intact(void *data, size_t index, void *result, culprit_error *error)
{
    (void)result, (void)error;
    struct verification *job = data;
    job->intact++;
    put_row(job->rows, culprit_corpus_name(job->study->corpus, index), "ok", NULL);
    return CULPRIT_OK;
}

static culprit_status give_verdict(const struct verification *job, culprit_error *error)
{
    if (job->unchecked && !job->damaged)
        return fail_input(error, "%zu could not be checked, and %zu intact", job->unchecked,
                          job->intact);
    if (job->unchecked)
        job_say(CULPRIT_PROBLEM, "%zu could not be checked", job->unchecked);
    if (job->damaged)
        return fail_input(error, "%zu damaged and %zu intact%s", job->damaged, job->intact,
                          job->intact ? "; 'culprit merge `keep_going`' saves the intact versions"
                                      : "");
    job_note("%zu version%s intact", job->intact, job->intact == 1 ? " is" : "s are");
    return CULPRIT_OK;
}

culprit_status culprit_study_verify(culprit_table **out, culprit_context *context,
                                    const culprit_input *input, const culprit_output *output,
                                    culprit_error *error)
{
    SCOPED_STUDY(study);
    SCOPED_SINK(sink);
    TRY(study_begin(&study, context, input, error));
    error = study.error;
    const char *change = input_changes_versions(&study.input);
    if (change)
        return fail_argument(error, "verify checks versions as they are; drop `%s`", change);
    TRY(study_add_sink(&study, &sink, (struct destination){out, output}, false));
    TRY(sink_open(&sink, schema_of(columns, COUNT_OF(columns)), error));

    SCOPED_PIECE(piece, &sink);
    SCOPED(verification_release) struct verification job = {.study = &study, .rows = &piece.rows};
    study.reading.keep_going = true;
    study.reading.on_skip = note_problem;
    study.reading.data = &job;
    TRY(study_open_corpus(&study));
    const struct visitor visitor = {
        .needs_names = true, .produce = check_version, .consume = note_intact};
    TRY(corpus_visit(study.corpus, &visitor, &job, error));

    if (job.damaged || job.unchecked)
        sink.table = NULL; /* a call that fails hands nothing over */
    TRY(sink_take(&sink, &piece, error));
    TRY(sink_finish(&sink, error));
    report_shared_damage(&job);
    return give_verdict(&job, error);
}
