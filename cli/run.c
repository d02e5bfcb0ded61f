#include "cli/collecting.h"

static culprit_status run_run(struct invocation *invocation)
{
    culprit_rank_options ranking;
    struct run_options options = chosen_run(invocation, &ranking);
    options.ask = option_given(&invocation->arguments, OPTION_ASK) ? ask_for_verdict : NULL;
    return collect_run(NULL, invocation->context, &options, &invocation->output, invocation->error);
}

const struct command command_run = {
    .name = "run",
    .operands = "(--source FILE... | --build COMMAND) (--tests FILE | --ctest DIR) [OPTIONS]",
    .summary = "build a C or C++ program with probes, run its tests, and rank its lines",
    .details = "Builds the program without altering its sources, runs each test in a private copy "
               "of the working folder, and prints "
               "the ranking as 'rank' does. A test passes if it prints its expected value, or does "
               "what the reference does, or else "
               "if it exits with 0. One that crashes, hangs or floods fails, and keeps its "
               "coverage. A sheet of tests has the "
               "columns TC_ID, arg1, arg2..., 'Expected value' and perhaps stdin.",
    .example = "--source mid.c --tests tests.csv",
    .options =
        (const enum option[]){
            SUBJECT_OPTIONS,        OPTION_CRITERION, OPTION_ASK,          OPTION_RESULTS,
            OPTION_IGNORE_FAILURES, OPTION_RERUNS,    RUNNING_OPTIONS,     OPTION_RUN_METHOD,
            OPTION_MODEL,           OPTION_SINCE,     OPTION_BUDGET,       OPTION_STRATEGY,
            ZOOM_OPTIONS,           TOPOLOGY_OPTIONS, OPTION_OUTPUT_STORE, OPTION_STORE_FORMAT,
            RANKING_OPTIONS,        FILTER_OPTIONS,   OPTION_REPORT,       COMMON_OPTIONS},
    .run = run_run,
};
