#include "cli/collecting.h"

static culprit_status run_sir(struct invocation *invocation)
{
    const struct arguments *arguments = &invocation->arguments;
    invocation->techniques.method = option_text(arguments, OPTION_SIR_METHOD);
    const struct sir_options options = {
        .input = &invocation->input,
        .running = chosen_running(arguments),
        .store = option_text(arguments, OPTION_OUTPUT_STORE),
        .tests = option_text(arguments, OPTION_TESTS),
        .inputs = option_text(arguments, OPTION_INPUTS),
        .only = option_list(arguments, OPTION_ONLY),
        .criterion = option_list(arguments, OPTION_CRITERION),
        .build = option_text(arguments, OPTION_SIR_BUILD),
        .program = option_text(arguments, OPTION_SIR_PROGRAM),
        .order = option_number(arguments, OPTION_SIR_ORDER, 0),
        .max = option_number(arguments, OPTION_SIR_MAX, 0),
        .seed = option_number(arguments, OPTION_SEED, 1),
        .list = option_given(arguments, OPTION_LIST),
        .disagreements = option_given(arguments, OPTION_DISAGREEMENTS),
        .keep_going = option_given(arguments, OPTION_KEEP_GOING),
        .techniques = &invocation->techniques,
        .budget = option_number(arguments, OPTION_SIR_BUDGET, 0),
        .cluster = cluster_for_library(&invocation->cluster),
    };
    return collect_sir(NULL, invocation->context, &options, &invocation->output, invocation->error);
}

const struct command command_sir = {
    .name = "sir",
    .operands = "SUBJECT... -o STORE.h5 [OPTIONS]",
    .summary = "build, run and store every faulty version of SIR subjects",
    .details = "Builds the correct program and each faulty version, runs the universe on them, and "
               "finds the faulty lines from their "
               "differences. Prints each version's failing tests, and how well they agree with the "
               "subject's fault matrix. "
               "After an interruption, the same command goes on where it stopped.",
    .example = "tcas schedule -o siemens.h5",
    .options = (const enum option[]){OPTION_OUTPUT_STORE, OPTION_STORE_FORMAT,  OPTION_LIST,
                                     OPTION_SELECT,       OPTION_SIR_ORDER,     OPTION_SIR_MAX,
                                     OPTION_SEED,         OPTION_DISAGREEMENTS, OPTION_KEEP_GOING,
                                     OPTION_TESTS,        OPTION_INPUTS,        OPTION_ONLY,
                                     OPTION_CRITERION,    OPTION_SIR_METHOD,    OPTION_SIR_BUDGET,
                                     OPTION_FORMULA,      OPTION_SIR_BUILD,     OPTION_SIR_PROGRAM,
                                     OPTION_EMPTY_HEADER, RUNNING_OPTIONS,      CLUSTER_OPTIONS,
                                     OPTION_FORMAT,       COMMON_OPTIONS},
    .run = run_sir,
};
