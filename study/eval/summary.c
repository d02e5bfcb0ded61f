#include "study/eval/summary.h"

#include "engine/spectrum/zoom.h"
#include "study/eval/replay.h"

#include <math.h>

static const struct column columns[] = {
    TEXT_COLUMN("program", IN_PAPER),
    TEXT_COLUMN("formula", IN_PAPER),
    TEXT_COLUMN("dedup", IN_PAPER),
    COUNT_COLUMN("versions"),
    REAL_COLUMN("exam_best", 2),
    REAL_COLUMN("exam_worst", 2),
    REAL_COLUMN("rcc", 2),
    REAL_COLUMN("top1", 1, IN_PAPER),
    REAL_COLUMN("top3", 1),
    REAL_COLUMN("top5", 1, IN_PAPER),
    REAL_COLUMN("top10", 1, IN_PAPER),
    REAL_COLUMN("exam_expected", 2),
    REAL_COLUMN("wasted_effort", 2, NOT_IN_PLAIN),
    REAL_COLUMN("mfr", 2, IN_PAPER),
    REAL_COLUMN("mar", 2),
    REAL_COLUMN("mlr", 2, NOT_IN_PLAIN),
    REAL_COLUMN("map", 3),
    COUNT_COLUMN("other_versions", NOT_IN_PLAIN),
    COUNT_COLUMN("missing_faults", NOT_IN_PLAIN),
};

/* The columns after `versions`. */
static const enum metric reported[] = {
    METRIC_EXAM_BEST,
    METRIC_EXAM_WORST,
    METRIC_RCC,
    METRIC_TOP1,
    METRIC_TOP3,
    METRIC_TOP5,
    METRIC_TOP10,
    METRIC_EXAM_EXPECTED,
    METRIC_WASTED_EFFORT,
    METRIC_FIRST_RANK,
    METRIC_MEAN_RANK,
    METRIC_LAST_RANK,
    METRIC_AVERAGE_PRECISION,
};

void summary_release(struct summary *summary)
{
    for (size_t i = 0; i < summary->groups.count; i++)
        free(summary->groups.items[i].sums);
    free(summary->groups.items);
    name_set_release(&summary->programs);
}

static culprit_status find_group(struct summary_group **out, struct summary *summary,
                                 const char *program, culprit_error *error)
{
    const uint32_t number = name_set_add(&summary->programs, span_of(program));
    TRY_MEMORY(number != NAME_NOT_FOUND, error);
    if (number == summary->groups.count)
        TRY_MEMORY(vector_push(&summary->groups, (struct summary_group){0}), error);
    struct summary_group *group = &summary->groups.items[number];
    if (!group->sums)
        group->sums =
            allocate_zeroed(experiment_treatments(summary->experiment), sizeof *group->sums);
    TRY_MEMORY(group->sums, error);
    *out = group;
    return CULPRIT_OK;
}

culprit_status summary_add(void *data, const struct trial *trial, culprit_error *error)
{
    struct summary *summary = data;
    struct summary_group *group;
    TRY(find_group(&group, summary, summary->by_program ? trial->program : "", error));
    outcome_counts_add(&summary->outcomes, trial);
    outcome_counts_add(&group->outcomes, trial);
    if (trial->failing)
        zoom_figures_add(&group->zoom, &trial->zoom);
    for (size_t i = 0; trial->metrics && i < experiment_treatments(summary->experiment); i++)
        metrics_add(&group->sums[i], &trial->metrics[i]);
    return CULPRIT_OK;
}

static int decimals_of(const struct conventions *conventions, enum metric metric)
{
    if (metric_counts_versions(conventions, metric))
        return 1;
    return metric == METRIC_AVERAGE_PRECISION || metric >= METRIC_CUTOFFS ? 3 : 2;
}

struct schema summary_schema(const struct summary *summary)
{
    struct schema schema = schema_of(columns, COUNT_OF(columns));
    if (!summary->by_program)
        schema_drop(&schema, "program");
    if (summary->has_replay)
        add_replay_columns(&schema);
    schema_add(&schema, (struct column)REAL_COLUMN(
                            "exam", 2, IN_PAPER | (summary->changes_ranks ? 0 : NOT_IN_PLAIN)));
    schema_add(&schema, (struct column)REAL_COLUMN("auc", 2, NOT_IN_PLAIN));
    const struct conventions *conventions = &summary->experiment->conventions;
    for (unsigned i = 0; i < conventions->cutoff_count; i++) {
        struct column column =
            REAL_COLUMN("", decimals_of(conventions, METRIC_CUTOFFS + i), IN_PAPER);
        metric_name(column.name, conventions, METRIC_CUTOFFS + i);
        schema_add(&schema, column);
    }
    schema_add(&schema, (struct column)TEXT_COLUMN("method", IN_PAPER));
    return schema;
}

static int compare_treatments(const void *left, const void *right, void *sums)
{
    const size_t a = *(const size_t *)left, b = *(const size_t *)right;
    const double x = ((struct metrics *)sums)[a].values[METRIC_EXAM];
    const double y = ((struct metrics *)sums)[b].values[METRIC_EXAM];
    return x != y ? COMPARE(x, y) : COMPARE(a, b);
}

/* A mean, except that Top-N is a number of versions. */
static double figure_of(const struct summary *summary, double sum, enum metric metric,
                        uint64_t versions)
{
    if (metric_counts_versions(&summary->experiment->conventions, metric))
        return sum;
    return versions ? sum / (double)versions : NAN;
}

static void put_figure(struct rows *rows, const struct summary *summary,
                       const struct summary_group *group, size_t treatment, enum metric metric)
{
    rows_real(rows, figure_of(summary, group->sums[treatment].values[metric], metric,
                              group->outcomes.versions[CULPRIT_RANKED]));
}

static culprit_status put_group(struct rows *rows, const struct summary *summary, size_t number,
                                culprit_error *error)
{
    const struct summary_group *group = &summary->groups.items[number];
    const size_t treatments = experiment_treatments(summary->experiment);
    const uint64_t versions = group->outcomes.versions[CULPRIT_RANKED];
    SCOPED_FREE size_t *order = allocate(treatments, sizeof *order);
    TRY_MEMORY(order, error);
    for (size_t i = 0; i < treatments; i++)
        order[i] = i;
    if (summary->puts_best_first)
        qsort_r(order, treatments, sizeof *order, compare_treatments, group->sums);

    for (size_t i = 0; i < treatments; i++) {
        if (summary->by_program)
            rows_text(rows, names_span(&summary->programs.names, number));
        put_treatment(rows, summary->experiment, order[i]);
        rows_count(rows, versions);
        for (size_t m = 0; m < COUNT_OF(reported); m++)
            put_figure(rows, summary, group, order[i], reported[m]);
        rows_count(rows, outcome_counts_unranked(&group->outcomes));
        rows_count(rows, group->outcomes.missing_faults);
        if (summary->has_replay)
            put_replay_figures(rows, &group->zoom);
        put_figure(rows, summary, group, order[i], METRIC_EXAM);
        put_figure(rows, summary, group, order[i], METRIC_AUC);
        for (unsigned m = 0; m < summary->experiment->conventions.cutoff_count; m++)
            put_figure(rows, summary, group, order[i], METRIC_CUTOFFS + m);
        rows_text(rows, span_of(treatment_technique(summary->experiment, order[i])->method_name));
    }
    return CULPRIT_OK;
}

culprit_status summary_put_rows(struct rows *rows, struct summary *summary, culprit_error *error)
{
    /* The group of all versions has its rows even if it is empty. */
    struct summary_group *all;
    if (!summary->by_program)
        TRY(find_group(&all, summary, "", error));
    for (size_t i = 0; i < summary->groups.count; i++)
        TRY(put_group(rows, summary, i, error));
    return CULPRIT_OK;
}

culprit_status pivot_schema(struct schema *out, const struct experiment *experiment,
                            enum metric metric, culprit_error *error)
{
    static const struct column first[] = {TEXT_COLUMN("program"), COUNT_COLUMN("versions")};
    const struct column figure =
        REAL_COLUMN("", decimals_of(&experiment->conventions, metric),
                    higher_is_better(metric) ? HIGHEST_IS_BOLD : LOWEST_IS_BOLD);
    SCOPED_BUFFER(label);
    *out = schema_of(first, COUNT_OF(first));
    for (size_t i = 0; i < experiment_treatments(experiment); i++)
        TRY(schema_add_named(out, figure, treatment_label(&label, experiment, i), error));
    return CULPRIT_OK;
}

static void put_pivot_row(struct rows *rows, const struct summary *summary, struct span name,
                          const struct summary_group *groups, size_t count, enum metric metric)
{
    uint64_t versions = 0;
    for (size_t i = 0; i < count; i++)
        versions += groups[i].outcomes.versions[CULPRIT_RANKED];
    rows_text(rows, name);
    rows_count(rows, versions);
    for (size_t treatment = 0; treatment < experiment_treatments(summary->experiment);
         treatment++) {
        double sum = 0;
        for (size_t i = 0; i < count; i++)
            sum += groups[i].sums[treatment].values[metric];
        rows_real(rows, figure_of(summary, sum, metric, versions));
    }
}

void summary_put_pivot(struct rows *rows, const struct summary *summary, enum metric metric)
{
    const struct summary_group *groups = summary->groups.items;
    for (size_t i = 0; i < summary->groups.count; i++)
        put_pivot_row(rows, summary, names_span(&summary->programs.names, i), &groups[i], 1,
                      metric);
    put_pivot_row(rows, summary, span_of("all"), groups, summary->groups.count, metric);
}
