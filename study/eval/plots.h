/* The plots of eval and compare. */
#pragma once

#include "study/eval/significance.h"
#include "study/plot_requests.h"

#define EVALUATION_PLOTS "exam|programs|distinct|significance|ranks"

struct plot_data {
    struct program_series exam, exam_by_program, compared;
};

/* Fails if a plot could not be drawn of such an experiment. `metric` is the one to compare by. */
MUST_CHECK culprit_status plot_data_init(struct plot_data *data,
                                         const struct experiment *experiment, enum metric metric,
                                         const struct plot_requests *requests,
                                         culprit_error *error);
MUST_CHECK culprit_status plot_data_add(struct plot_data *data, const struct trial *trial,
                                        culprit_error *error);
void plot_data_release(struct plot_data *data);

struct plot_context {
    const culprit_context *context;
    struct span settings;
    const char *metric; /* its name */
};

MUST_CHECK culprit_status write_evaluation_plots(const struct plot_requests *requests,
                                                 struct plot_data *data,
                                                 const struct plot_context *context,
                                                 culprit_error *error);
