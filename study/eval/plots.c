#include "study/eval/plots.h"

#include "io/plot/charts.h"
#include "io/plot/file.h"
#include "io/write/number.h"

#include <math.h>

enum { PLOT_EXAM, PLOT_PROGRAMS, PLOT_DISTINCT, PLOT_SIGNIFICANCE, PLOT_RANKS };
enum { TREATMENTS_PLOTTED_MAX = 200 };

culprit_status plot_data_init(struct plot_data *data, const struct experiment *experiment,
                              enum metric metric, const struct plot_requests *requests,
                              culprit_error *error)
{
    data->exam = data->exam_by_program =
        (struct program_series){.experiment = experiment, .metric = METRIC_EXAM};
    data->exam_by_program.by_program = true;
    data->compared = (struct program_series){.experiment = experiment, .metric = metric};
    for (size_t i = 0; i < requests->all.count; i++) {
        const unsigned kind = requests->all.items[i].kind;
        if (kind == PLOT_DISTINCT && experiment->dedup_count == 1)
            return fail_argument(error, "`plot` distinct needs `dedup` both");
        if (kind >= PLOT_SIGNIFICANCE && experiment_treatments(experiment) < 2)
            return fail_argument(error, "`plot` significance and ranks need two formulas");
        if (kind >= PLOT_DISTINCT && experiment_treatments(experiment) > TREATMENTS_PLOTTED_MAX)
            return fail_argument(error, "more than a plot's limit of %d formulas; name fewer",
                                 TREATMENTS_PLOTTED_MAX);
    }
    return CULPRIT_OK;
}

culprit_status plot_data_add(struct plot_data *data, const struct trial *trial,
                             culprit_error *error)
{
    TRY(program_series_add(&data->exam, trial, error));
    TRY(program_series_add(&data->exam_by_program, trial, error));
    return program_series_add(&data->compared, trial, error);
}

void plot_data_release(struct plot_data *data)
{
    program_series_release(&data->exam);
    program_series_release(&data->exam_by_program);
    program_series_release(&data->compared);
}

struct plot {
    struct plot_data *data;
    const struct plot_context *context;
    const struct experiment *experiment;
    size_t treatments;
    size_t *order; /* of the treatments, the best first */
    double *keys;  /* of each, by which they are ordered */
    struct drawing drawing;
    struct buffer caption, spare;
};

static void plot_release(struct plot *plot)
{
    free(plot->order);
    free(plot->keys);
    drawing_release(&plot->drawing);
    buffer_release(&plot->caption);
    buffer_release(&plot->spare);
}

static const char *label_at(struct plot *plot, size_t position)
{
    return treatment_label(&plot->spare, plot->experiment, plot->order[position]);
}

static int compare_by_key(const void *left, const void *right, void *keys)
{
    const size_t a = *(const size_t *)left, b = *(const size_t *)right;
    const double x = ((double *)keys)[a], y = ((double *)keys)[b];
    return x != y ? COMPARE(x, y) : COMPARE(a, b);
}

static void order_by_keys(struct plot *plot)
{
    for (size_t i = 0; i < plot->treatments; i++)
        plot->order[i] = i;
    qsort_r(plot->order, plot->treatments, sizeof *plot->order, compare_by_key, plot->keys);
}

static void order_by_means(struct plot *plot, const struct significance *all)
{
    for (size_t i = 0; i < plot->treatments; i++)
        plot->keys[i] = (higher_is_better(all->metric) ? -1 : 1) * series_mean(&all->series[i]);
    order_by_keys(plot);
}

/* There is a colour for only so many. */
static size_t choose_best(struct plot *plot)
{
    order_by_means(plot, plot->data->exam.programs.items);
    if (plot->treatments > SERIES_COLOURS)
        buffer_printf(&plot->caption, "The best %d of %zu by mean EXAM. ", SERIES_COLOURS,
                      plot->treatments);
    return MIN(plot->treatments, SERIES_COLOURS);
}

static struct chart_row row_of(const struct series *series, size_t colour)
{
    return (struct chart_row){
        .colour = colour, .values = series->values.items, .count = series->values.count};
}

static culprit_status plot_exam(struct plot *plot, culprit_error *error)
{
    (void)error;
    SCOPED_CHART(chart, "% of the code read");
    for (size_t i = 0, count = choose_best(plot); i < count; i++)
        chart_add(&chart, label_at(plot, i),
                  row_of(&plot->data->exam.programs.items->series[plot->order[i]], i));
    draw_curves(&plot->drawing, &chart, "% of the faults found");
    return CULPRIT_OK;
}

static culprit_status plot_programs(struct plot *plot, culprit_error *error)
{
    const struct program_series *programs = &plot->data->exam_by_program;
    const size_t count = choose_best(plot);
    SCOPED_CHART(chart, "EXAM %");
    for (size_t i = 0; i < count; i++)
        chart_add_key(&chart, label_at(plot, i));
    for (size_t p = 0; p < programs->programs.count; p++) {
        const struct series *series = programs->programs.items[p].series;
        SCOPED_FREE char *name =
            text_printf("%s (%zu)", names_at(&programs->names.names, p), series->values.count);
        TRY_MEMORY(name, error);
        for (size_t i = 0; i < count; i++)
            chart_add(&chart, i ? "" : name, row_of(&series[plot->order[i]], i));
    }
    draw_boxes(&plot->drawing, &chart);
    return CULPRIT_OK;
}

static culprit_status plot_distinct(struct plot *plot, culprit_error *error)
{
    struct significance *compared = plot->data->compared.programs.items;
    const struct significance *exam = plot->data->exam.programs.items;
    compared->pairs.count = 0;
    TRY(pair_dedups(compared, error));
    TRY(significance_test(compared, plot->context->context, error));
    order_by_means(plot, exam);
    SCOPED_CHART(chart, "mean EXAM %");
    chart_add_key(&chart, "all tests");
    chart_add_key(&chart, "distinct tests");
    for (size_t i = 0; i < plot->treatments; i++) {
        const struct pair *pair =
            &compared->pairs.items[plot->order[i] / plot->experiment->dedup_count];
        const struct chart_row row = {.value = series_mean(&exam->series[pair->b]),
                                      .other = series_mean(&exam->series[pair->a]),
                                      .is_marked = pair->p_holm < 0.05};
        if (plot->order[i] == pair->b)
            chart_add(&chart, label_at(plot, i), row);
    }
    draw_pairs(&plot->drawing, &chart);
    buffer_printf(&plot->caption,
                  "* marks p < 0.05 in Wilcoxon's test on %s, with Holm's correction. ",
                  plot->context->metric);
    return CULPRIT_OK;
}

static culprit_status plot_significance(struct plot *plot, culprit_error *error)
{
    struct significance *compared = plot->data->compared.programs.items;
    const size_t count = plot->treatments;
    order_by_means(plot, compared);
    compared->pairs.count = 0;
    for (size_t a = 0; a < count; a++)
        for (size_t b = a + 1; b < count; b++)
            TRY_MEMORY(vector_push(&compared->pairs,
                                   (struct pair){.a = plot->order[a], .b = plot->order[b]}),
                       error);
    TRY(significance_test(compared, plot->context->context, error));

    SCOPED_FREE double *cells = allocate_zeroed(count * count, sizeof *cells);
    TRY_MEMORY(cells, error);
    SCOPED_CHART(chart, NULL);
    const struct pair *pair = compared->pairs.items;
    for (size_t a = 0; a < count; a++) {
        for (size_t b = a + 1; b < count; b++, pair++) {
            cells[a * count + b] = copysign(pair->p_holm, pair->test.lead);
            cells[b * count + a] = -cells[a * count + b];
        }
        chart_add(&chart, label_at(plot, a),
                  (struct chart_row){.values = cells + a * count, .count = count});
    }
    draw_contests(&plot->drawing, &chart);
    buffer_printf(&plot->caption, "Wilcoxon's test on %s, with Holm's correction. ",
                  plot->context->metric);
    return CULPRIT_OK;
}

static culprit_status plot_ranks(struct plot *plot, culprit_error *error)
{
    struct friedman_test test;
    char digits[NUMBER_BYTES];
    TRY(significance_rank_all(&test, plot->keys, plot->data->compared.programs.items, error));
    order_by_keys(plot);
    SCOPED_CHART(chart, NULL);
    for (size_t i = 0; i < plot->treatments; i++) {
        print_rounded(digits, plot->keys[plot->order[i]], 2);
        SCOPED_FREE char *name = text_printf("%s (%s)", label_at(plot, i), digits);
        TRY_MEMORY(name, error);
        chart_add(&chart, name, (struct chart_row){.value = plot->keys[plot->order[i]]});
    }
    draw_mean_ranks(&plot->drawing, &chart, test.critical_difference);
    print_rounded(digits, isnan(test.p) ? 1 : test.p, PROBABILITY_DECIMALS);
    buffer_printf(
        &plot->caption,
        "Mean ranks by %s; 1 is best. Friedman's p is %s. A bar joins those that Nemenyi's test "
        "cannot tell apart at 0.05. ",
        plot->context->metric, digits);
    return CULPRIT_OK;
}

static culprit_status write_plot(const struct plot_request *request, struct plot_data *data,
                                 const struct plot_context *context, culprit_error *error)
{
    static culprit_status (*const kinds[])(struct plot *, culprit_error *) = {
        plot_exam, plot_programs, plot_distinct, plot_significance, plot_ranks};
    const struct experiment *experiment = data->exam.experiment;
    SCOPED(plot_release)
    struct plot plot = {.data = data,
                        .context = context,
                        .experiment = experiment,
                        .treatments = experiment_treatments(experiment)};
    plot.order = allocate(plot.treatments, sizeof *plot.order);
    plot.keys = allocate(plot.treatments, sizeof *plot.keys);
    TRY_MEMORY(plot.order && plot.keys, error);
    TRY(kinds[request->kind](&plot, error));

    const size_t versions = data->exam.programs.items->series->values.count;
    buffer_printf(&plot.caption, "%zu version%s", versions, plural(versions));
    if (experiment->dedup_count == 1)
        buffer_printf(&plot.caption, ", %s tests", experiment->dedups[0] ? "distinct" : "all");
    if (!has_several_methods(experiment) &&
        strcmp(experiment->techniques->method_name, method_plain.name) != 0)
        buffer_printf(&plot.caption, ", method=%s", experiment->techniques->method_name);
    if (!span_starts_with(context->settings, "ties="))
        buffer_append_text(&plot.caption, ", ties in random order");
    buffer_printf(&plot.caption, "%s%.*s.", context->settings.size ? ", " : "",
                  (int)context->settings.size, context->settings.data);
    TRY_MEMORY(!plot.caption.failed && !plot.spare.failed, error);
    draw_caption(&plot.drawing, buffer_span(&plot.caption));
    TRY(job_check(error));
    TRY(drawing_write(request->path, &plot.drawing, error));
    job_note("wrote %s", request->path);
    return CULPRIT_OK;
}

culprit_status write_evaluation_plots(const struct plot_requests *requests, struct plot_data *data,
                                      const struct plot_context *context, culprit_error *error)
{
    if (requests->all.count && !data->exam.programs.count)
        return fail_input(
            error,
            "nothing to plot: no version has a failing test and a known fault in its spectrum");
    for (size_t i = 0; i < requests->all.count; i++)
        TRY(write_plot(&requests->all.items[i], data, context, error));
    return CULPRIT_OK;
}
