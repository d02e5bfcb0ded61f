#include "cli/collecting.h"

static culprit_status run_find(struct invocation *invocation)
{
    const struct arguments *arguments = &invocation->arguments;
    culprit_rank_options ranking;
    struct run_options options = chosen_run(invocation, &ranking);
    TRY(choose_project(&options.subject, arguments, invocation->error));
    options.reruns = option_number(arguments, OPTION_RERUNS, RERUNS_AS_TIME_ALLOWS);
    if (option_given(arguments, OPTION_FINDINGS_FORMAT))
        invocation->output.format = option_text(arguments, OPTION_FINDINGS_FORMAT);
    bool tests_failed;
    TRY(collect_find(&tests_failed, invocation->context, &options, &invocation->output,
                     invocation->error));
    if (tests_failed && option_given(arguments, OPTION_EXIT_CODE))
        invocation->exit_status = EXIT_TESTS_FAILED;
    return CULPRIT_OK;
}

const struct command command_find = {
    .name = "find",
    .operands = "[DIR] [--build COMMAND] [OPTIONS] [-- TEST COMMAND]",
    .summary = "test a C, C++, Java or Python project, and show where its bug is likely to be",
    .details =
        "Recognizes CMake, Meson, autotools, Make, Maven, Gradle, Ant and pytest, builds in a "
        "private copy that is kept for "
        "the next time, and runs the project's own tests, with a row for each case. Shows the "
        "failing tests, and then the suspects by function. Test code and third-party code are "
        "left out. Flags may also be in the project's file " FLAGS_FILE ".",
    .example = "-- make check",
    .options =
        (const enum option[]){OPTION_BUILD,           OPTION_CLEAN,           OPTION_ONLY,
                              OPTION_IGNORE_FAILURES, OPTION_RERUNS,          SCOPE_OPTIONS,
                              OPTION_CRITERION,       LIMIT_OPTIONS,          OPTION_OPTIMIZE,
                              OPTION_RUN_METHOD,      OPTION_MODEL,           OPTION_SINCE,
                              OPTION_BUDGET,          OPTION_STRATEGY,        ZOOM_OPTIONS,
                              TOPOLOGY_OPTIONS,       OPTION_OUTPUT_STORE,    OPTION_STORE_FORMAT,
                              FORMULA_OPTIONS,        OPTION_DISTINCT,        OPTION_TOP,
                              LEVEL_OPTIONS,          OPTION_FINDINGS_FORMAT, OPTION_REPORT,
                              OPTION_EXIT_CODE,       COMMON_OPTIONS},
    .run = run_find,
};
