#include "cli/command.h"

static culprit_status run_suites(struct invocation *invocation)
{
    const struct arguments *arguments = &invocation->arguments;
    culprit_suites_options options = CULPRIT_SUITES_OPTIONS_INIT;
    options.kills = option_text(arguments, OPTION_KILLS);
    options.count = option_number(arguments, OPTION_COUNT, 0);
    options.seed = option_number_if_given(arguments, OPTION_SEED);
    options.per_suite = option_given(arguments, OPTION_PER_SUITE);
    options.table = option_text(arguments, OPTION_TABLE);
    options.plot = option_list(arguments, OPTION_SUITES_PLOT);
    options.report = option_text(arguments, OPTION_REPORT);

    const bool prints_plainly = !option_given(arguments, OPTION_OUTPUT) &&
                                span_is_caseless(span_of(invocation->output.format), "table");
    if (prints_plainly && !options.table && !options.per_suite && !invocation->output.columns)
        options.table = "all";
    return culprit_study_suites(NULL, invocation->context, &invocation->input, &options,
                                &invocation->output, invocation->error);
}

const struct command command_suites = {
    .name = "suites",
    .operands = "INPUT... [OPTIONS]",
    .summary = "pick small test suites, and compare coverage criteria by them",
    .details = "Each version is one criterion's spectrum of a pool of tests. A suite starts with a "
               "random test, and takes the test that adds "
               "most until it covers all that the pool does. That is small, but not provably the "
               "smallest. With faults, TE is a suite's size, FDE the "
               "percentage of faults that it reveals, and PI the faults for each test. Without "
               "them, this prints the tests to keep.",
    .example = "calc-mutants --report criteria.html",
    .options = (const enum option[]){OPTION_KILLS, OPTION_COUNT, OPTION_SEED, OPTION_PER_SUITE,
                                     OPTION_TABLE, OPTION_REPORT, OPTION_SUITES_PLOT,
                                     READING_OPTIONS, TABLE_OPTIONS, COMMON_OPTIONS},
    .run = run_suites,
};
