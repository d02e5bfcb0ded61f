#include "cli/command.h"

static culprit_status run_learn(struct invocation *invocation)
{
    const char *path = option_text(&invocation->arguments, OPTION_OUTPUT_MODEL);
    if (!path)
        return fail_argument(invocation->error, "name the model to write with -o MODEL");
    return culprit_study_learn(path, invocation->context, &invocation->input,
                               &invocation->techniques, invocation->error);
}

const struct command command_learn = {
    .name = "learn",
    .operands = "INPUT... -o MODEL [OPTIONS]",
    .summary = "fit the weights of --method evidence to versions with known faults",
    .details =
        "Writes a short text with a weight for each kind of evidence that the versions have, "
        "which --model then takes. A kind that they lack keeps its usual weight, and one to "
        "which --model gives 0 stays out. 'eval --method evidence --cross-validate' says how "
        "well such a model does on programs that it has not seen.",
    .example = "bugs.h5 --source-root 'checkouts/{version}' -o bugs.model",
    .options = (const enum option[]){OPTION_OUTPUT_MODEL, FORMULA_OPTIONS, OPTION_MODEL,
                                     OPTION_SOURCE_ROOT, READING_OPTIONS, COMMON_OPTIONS},
    .run = run_learn,
};
