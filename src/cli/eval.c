#include "cli/eval.h"

static culprit_status run_eval(struct invocation *invocation)
{
    if (option_given(&invocation->arguments, OPTION_PER_VERSION) &&
        option_given(&invocation->arguments, OPTION_BY))
        return fail_argument(invocation->error, "choose one of --per-version and --by");
    SCOPED(experiment_release) struct experiment experiment = {0};
    TRY(experiment_init(&experiment, invocation, "all"));
    TRY(open_inputs(invocation));
    return option_given(&invocation->arguments, OPTION_PER_VERSION)
               ? eval_each_version(invocation, &experiment)
               : eval_summary(invocation, &experiment);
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
    .options = (const enum option[]){OPTION_PER_VERSION, OPTION_BY, EXPERIMENT_OPTIONS,
                                     READING_OPTIONS, TABLE_OPTIONS, COMMON_OPTIONS},
    .run = run_eval,
};
