#include "cli/command.h"

static culprit_status run_compare(struct invocation *invocation)
{
    const culprit_eval_options options = chosen_evaluation(invocation);
    return culprit_study_compare(NULL, invocation->context, &invocation->input, &options,
                                 &invocation->output, invocation->error);
}

const struct command command_compare = {
    .name = "compare",
    .operands = "INPUT... -f LIST [OPTIONS]",
    .summary = "test whether one formula beats another",
    .details =
        "Compares every pair of formulas, or each with a baseline, version by version. A win is a "
        "version in which a ranks the fault sooner than b. p is from Wilcoxon's two-sided "
        "signed-rank test, and p_holm corrects it for the whole table. a12 is above 0.5 when a "
        "tends to be better. The difference is a's mean less b's, with a 95% bootstrap interval. "
        "With --dedup both, each formula's distinct tests are also compared with all its tests.",
    .example = "siemens.h5 -f 'mine=ef^2/(ep+nf+1),op2' --baseline ochiai",
    .options = (const enum option[]){OPTION_BASELINE, OPTION_METRIC, OPTION_BY, OPTION_FRIEDMAN,
                                     OPTION_FROM_RESULTS, EXPERIMENT_OPTIONS, READING_OPTIONS,
                                     TABLE_OPTIONS, COMMON_OPTIONS},
    .run = run_compare,
};
