#include "study/eval/trial.h"

#include <inttypes.h>

const char *const outcome_names[OUTCOMES] = {
    [CULPRIT_RANKED] = "ok",
    [CULPRIT_NO_FAILING_TEST] = "no-failing-test",
    [CULPRIT_NO_KNOWN_FAULT] = "no-known-fault",
    [CULPRIT_FAULT_NOT_IN_SPECTRUM] = "fault-not-in-spectrum",
};

const char *const dedup_names[2] = {
    [CULPRIT_DEDUP_NONE] = "none",
    [CULPRIT_DEDUP_DISTINCT] = "distinct",
};

culprit_status find_source_lines(uint64_t *out, const culprit_spectrum *spectrum,
                                 culprit_error *error)
{
    if (!spectrum->source_lines)
        return fail_input(error,
                          "version %s: the number of source lines is not known; put it in a file "
                          "'source_lines' beside the coverage, or drop `denominator` source",
                          spectrum->name);
    *out = spectrum->source_lines;
    return CULPRIT_OK;
}

culprit_status trial_run(struct trial *trial, const struct experiment *experiment,
                         bool by_source_lines, culprit_spectrum *spectrum, culprit_error *error)
{
    /* A replay's report has fewer components, and is judged against all that there were. */
    const uint64_t components =
        MAX(spectrum->zoom.plain_components, spectrum_as_ranked(spectrum)->components);
    *trial = (struct trial){
        .outcome = outcome_of(spectrum),
        .tests = spectrum->tests,
        .failing = spectrum->failing,
        .faults = spectrum->faults.count,
        .missing_faults = spectrum->faults.missing,
        .lines = by_source_lines ? spectrum->source_lines : components,
        .zoom = spectrum->zoom,
        .program = span_copy(span_of(spectrum->program)),
    };
    TRY_MEMORY(trial->program, error);
    if (trial->outcome != CULPRIT_RANKED)
        return CULPRIT_OK;
    if (by_source_lines)
        TRY(find_source_lines(&trial->lines, spectrum, error));
    trial->placements = allocate(experiment_treatments(experiment) * experiment->repeats,
                                 sizeof *trial->placements);
    TRY_MEMORY(trial->placements, error);
    return experiment_run(trial->placements, experiment, spectrum, error);
}

culprit_status trial_measure(struct trial *trial, const struct experiment *experiment,
                             culprit_error *error)
{
    if (!trial->placements)
        return CULPRIT_OK;
    const size_t treatments = experiment_treatments(experiment), repeats = experiment->repeats;
    trial->metrics = allocate(treatments, sizeof *trial->metrics);
    TRY_MEMORY(trial->metrics, error);
    for (size_t i = 0; i < treatments; i++)
        metrics_of(&trial->metrics[i], trial->placements + i * repeats, repeats, trial->lines);
    free(TAKE(trial->placements));
    return CULPRIT_OK;
}

void trial_release(struct trial *trial)
{
    free(trial->program);
    free(trial->placements);
    free(trial->metrics);
}

void release_trial(void *trial)
{
    trial_release(trial);
}

/* The struct travels as its bytes, and what it points to follows it. */
void trial_pack(struct buffer *out, const struct trial *trial, size_t treatments)
{
    buffer_append(out, trial, sizeof *trial);
    if (trial->metrics)
        buffer_append(out, trial->metrics, treatments * sizeof *trial->metrics);
    buffer_append_text(out, trial->program);
}

culprit_status trial_unpack(struct trial *trial, struct span packed, size_t treatments,
                            culprit_error *error)
{
    memcpy(trial, packed.data, sizeof *trial);
    packed = span_from(packed, sizeof *trial);
    const size_t metric_bytes = trial->metrics ? treatments * sizeof *trial->metrics : 0;
    trial->metrics = metric_bytes ? allocate_copy(packed.data, metric_bytes, 1) : NULL;
    trial->program = span_copy(span_from(packed, metric_bytes));
    TRY_MEMORY(trial->program && (trial->metrics || !metric_bytes), error);
    return CULPRIT_OK;
}

void put_treatment(struct rows *rows, const struct experiment *experiment, size_t treatment)
{
    rows_text(rows, span_of(treatment_name(experiment, treatment)));
    rows_text(rows, span_of(dedup_names[treatment_dedup(experiment, treatment)]));
}

void outcome_counts_add(struct outcome_counts *counts, const struct trial *trial)
{
    counts->versions[trial->outcome]++;
    counts->missing_faults += trial->missing_faults;
}

uint64_t outcome_counts_unranked(const struct outcome_counts *counts)
{
    uint64_t unranked = 0;
    for (size_t outcome = CULPRIT_RANKED + 1; outcome < OUTCOMES; outcome++)
        unranked += counts->versions[outcome];
    return unranked;
}

void outcome_counts_report(const struct outcome_counts *counts)
{
    const uint64_t ranked = counts->versions[CULPRIT_RANKED];
    const uint64_t unranked = outcome_counts_unranked(counts);
    SCOPED_BUFFER(reasons);
    for (size_t outcome = CULPRIT_RANKED + 1; outcome < OUTCOMES; outcome++)
        if (counts->versions[outcome])
            buffer_printf(&reasons, "%s%" PRIu64 " %s", reasons.size ? ", " : "",
                          counts->versions[outcome], outcome_names[outcome]);
    if (!ranked && counts->versions[CULPRIT_NO_KNOWN_FAULT])
        job_warn("no version can be judged (%s); name the faulty components in a file 'faults' "
                 "beside the coverage, or use `truth`",
                 buffer_text(&reasons));
    else if (unranked)
        job_note("the figures cover %" PRIu64 " of %" PRIu64 " versions; left out: %s", ranked,
                 ranked + unranked, buffer_text(&reasons));
    if (counts->missing_faults)
        job_note("%" PRIu64 " known fault%s no component in the spectrum", counts->missing_faults,
                 counts->missing_faults == 1 ? " has" : "s have");
}
