#include "study/suites/plots.h"

#include "io/plot/charts.h"
#include "io/plot/file.h"

#include <inttypes.h>

enum { PLOT_COVERAGE = FIGURES, PLOT_FAULTS, PLOT_DETECTION };

struct suites_chart {
    struct chart chart;
    struct name_set criteria; /* numbered as their colours */
    const struct criteria_study *study;
    const struct program_study *program;
};

static void suites_chart_release(struct suites_chart *plot)
{
    chart_release(&plot->chart);
    name_set_release(&plot->criteria);
}

/* `criterion` may be NULL. */
static void add_row(struct suites_chart *plot, const char *name,
                    const struct criterion_study *criterion, struct chart_row row)
{
    const bool has_programs = plot->study->programs.count > 1;
    SCOPED_FREE char *label = text_printf("%s%s%s", has_programs ? plot->program->name : "",
                                          has_programs ? ": " : "", name);
    row.colour = criterion ? name_set_add(&plot->criteria, span_of(criterion->name)) : 0;
    plot->chart.failed |= !label || row.colour == NAME_NOT_FOUND;
    if (criterion && row.colour == names_count(&plot->chart.key))
        chart_add_key(&plot->chart, criterion->name);
    chart_add(&plot->chart, label, row);
}

static void add_criterion(struct suites_chart *plot, const struct criterion_study *criterion,
                          unsigned kind)
{
    const struct program_study *program = plot->program;
    if (kind < FIGURES) {
        add_row(plot, criterion->name, criterion,
                (struct chart_row){.values = criterion->figures[kind],
                                   .count = plot->study->suite_count});
        return;
    }
    for (size_t i = 0; i < MIN(program->criteria.count, CRITERIA_COMPARED_MAX); i++)
        add_row(plot, program->criteria.items[i].name, criterion,
                (struct chart_row){.value = criterion->reach[i]});
}

static void add_operator(struct suites_chart *plot, uint32_t group, unsigned kind)
{
    const struct program_study *program = plot->program;
    const char *name = names_at(&program->operators.names.names, group);
    size_t faults = 0;
    for (size_t i = 0; i < program->criteria.count; i++) {
        const struct criterion_study *criterion = &program->criteria.items[i];
        const double detected =
            group_detection(plot->study, program, criterion, &program->operators, group, &faults);
        if (kind == PLOT_DETECTION)
            add_row(plot, name, criterion, (struct chart_row){.value = detected});
    }
    if (kind == PLOT_FAULTS)
        add_row(plot, name, NULL, (struct chart_row){.value = (double)faults});
}

culprit_status write_suites_plot(const struct plot_request *request,
                                 const struct criteria_study *study, culprit_error *error)
{
    static const char *const axes[] = {"tests in a suite",
                                       "% of the faults revealed",
                                       "faults revealed for each test",
                                       "% of what the pool covers",
                                       "faults",
                                       "% of the faults revealed"};
    const unsigned kind = request->kind;
    SCOPED(suites_chart_release)
    struct suites_chart plot = {.chart.axis = axes[kind], .study = study};
    for (size_t p = 0; p < study->programs.count; p++) {
        plot.program = &study->programs.items[p];
        for (size_t i = 0; kind <= PLOT_COVERAGE && i < plot.program->criteria.count; i++)
            add_criterion(&plot, &plot.program->criteria.items[i], kind);
        for (uint32_t i = 0;
             kind > PLOT_COVERAGE && i < names_count(&plot.program->operators.names.names); i++)
            add_operator(&plot, i, kind);
    }
    if (!plot.chart.rows.count)
        return fail_input(
            error, "this `plot` needs the faults' operators; put mutants.csv beside the kills");

    SCOPED_DRAWING(drawing);
    if (kind < FIGURES)
        draw_boxes(&drawing, &plot.chart);
    else
        draw_bars(&drawing, &plot.chart, kind == PLOT_FAULTS ? 0 : 1);
    SCOPED_FREE char *caption =
        text_printf("%zu suite%s for each criterion, seed=%" PRIu64 ".", study->suite_count,
                    plural(study->suite_count), study->seed);
    TRY_MEMORY(caption, error);
    draw_caption(&drawing, span_of(caption));
    TRY(drawing_write(request->path, &drawing, error));
    job_note("wrote %s", request->path);
    return CULPRIT_OK;
}
