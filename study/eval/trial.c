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
        return fail_input(
            error,
            "version %s: the number of source lines is not known; put it in a file "
            "'source_lines' beside the coverage, or drop `denominator` source and `missing` middle",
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
    const struct conventions *conventions = &experiment->conventions;
    if (conventions->ranks_missing && trial->outcome == CULPRIT_FAULT_NOT_IN_SPECTRUM)
        trial->outcome = CULPRIT_RANKED;
    if (trial->outcome != CULPRIT_RANKED)
        return CULPRIT_OK;
    uint64_t source_lines;
    if (by_source_lines || (conventions->ranks_missing && trial->missing_faults))
        TRY(find_source_lines(&source_lines, spectrum, error));

    const size_t count = experiment_treatments(experiment) * experiment->repeats;
    TRY_MEMORY(trial->placements = allocate(count, sizeof *trial->placements), error);
    if (!conventions_are_usual(conventions))
        TRY_MEMORY(trial->judged = allocate(count, sizeof *trial->judged), error);
    const struct experiment_results results = {
        .placements = trial->placements, .judged = trial->judged, .lines = trial->lines};
    return experiment_run(results, experiment, spectrum, error);
}

void trial_figures(struct metrics *out, const struct trial *trial, size_t index)
{
    if (trial->judged)
        *out = trial->judged[index];
    else
        metrics_of(out, &trial->placements[index], trial->lines);
}

culprit_status trial_measure(struct trial *trial, const struct experiment *experiment,
                             culprit_error *error)
{
    if (trial->outcome != CULPRIT_RANKED)
        return CULPRIT_OK;
    const size_t treatments = experiment_treatments(experiment), repeats = experiment->repeats;
    trial->metrics = allocate(treatments, sizeof *trial->metrics);
    TRY_MEMORY(trial->metrics, error);
    for (size_t i = 0; i < treatments; i++) {
        trial_figures(&trial->metrics[i], trial, i * repeats);
        for (size_t repeat = 1; repeat < repeats; repeat++) {
            struct metrics more;
            trial_figures(&more, trial, i * repeats + repeat);
            metrics_add(&trial->metrics[i], &more);
        }
        if (repeats > 1)
            metrics_divide(&trial->metrics[i], repeats);
    }
    free(TAKE(trial->placements));
    free(TAKE(trial->judged));
    return CULPRIT_OK;
}

void trial_release(struct trial *trial)
{
    free(trial->program);
    free(trial->placements);
    free(trial->judged);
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

bool has_several_methods(const struct experiment *experiment)
{
    for (size_t i = 0; i < experiment->technique_count; i++)
        if (strcmp(experiment->techniques[i].name, experiment->techniques[i].label) != 0)
            return true;
    return false;
}

const char *treatment_label(struct buffer *spare, const struct experiment *experiment,
                            size_t treatment)
{
    const bool is_distinct = experiment->dedup_count > 1 &&
                             treatment_dedup(experiment, treatment) == CULPRIT_DEDUP_DISTINCT;
    spare->size = 0;
    buffer_printf(spare, "%s%s", treatment_technique(experiment, treatment)->label,
                  is_distinct ? "+distinct" : "");
    return buffer_text(spare);
}

void hide_constant_columns(struct sink *sink, const struct experiment *experiment)
{
    if (sink_is_for_people(sink) && !has_several_methods(experiment))
        sink_hide(sink, "method");
    if (sink_format(sink) == TABLE_LATEX && experiment->dedup_count == 1)
        sink_hide(sink, "dedup");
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
