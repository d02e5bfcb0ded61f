#include "cli/command.h"

static culprit_status run_eval(struct invocation *invocation)
{
    const culprit_eval_options options = chosen_evaluation(invocation);
    return culprit_study_eval(NULL, invocation->context, &invocation->input, &options,
                              &invocation->output, invocation->error);
}

const struct command command_eval = {
    .name = "eval",
    .operands = "INPUT... [OPTIONS]",
    .summary = "measure how soon formulas find known faults",
    .details =
        "Ranks every version with each formula, all of them unless -f says otherwise, and "
        "reports where the known faults land. EXAM is the percentage of the code read before "
        "the fault is reached, RCC the percentage that scores above 0, and Top-N the expected "
        "number of versions whose fault is among the first N when ties are read in random "
        "order. A plain table puts the best formula first, and shows fewer columns.",
    .example = "siemens.h5 -f ochiai,op2,hybrid --dedup both",
    .options =
        (const enum option[]){OPTION_PER_VERSION, OPTION_BY, OPTION_PIVOT, OPTION_TOP_N,
                              OPTION_PRECISION_AT, OPTION_RECALL_AT, EXPERIMENT_OPTIONS,
                              OPTION_REPLAY, ZOOM_OPTIONS, CLUSTER_OPTIONS, OPTION_FROM_RESULTS,
                              READING_OPTIONS, TABLE_OPTIONS, COMMON_OPTIONS},
    .run = run_eval,
};
