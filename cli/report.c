#include "cli/command.h"

static culprit_status run_report(struct invocation *invocation)
{
    const char *path = option_text(&invocation->arguments, OPTION_OUTPUT_REPORT);
    if (!path)
        return fail_argument(invocation->error,
                             "name the report with -o report.html or -o report.xlsx");
    const culprit_report_options options = chosen_report(invocation);
    return culprit_study_report(path, invocation->context, &invocation->input, &options,
                                invocation->error);
}

const struct command command_report = {
    .name = "report",
    .operands = "INPUT... -o report.html|report.xlsx [OPTIONS]",
    .summary = "write a page or a workbook of one version, or of a corpus",
    .details = "For one version: the failing tests, the suspects, the ranking, the coloured source "
               "and the tests. For several: how "
               "the formulas compare, as tables "
               "and plots. A page is one file that works offline.",
    .example = "siemens.h5 --select tcas/v1 --source-root tcas/v1 -o report.html",
    .options =
        (const enum option[]){OPTION_OUTPUT_REPORT, OPTION_SOURCE_ROOT, FORMULA_OPTIONS,
                              OPTION_METHOD, METHOD_FILE_OPTIONS, LEVEL_OPTIONS, OPTION_DISTINCT,
                              OPTION_DENOMINATOR, READING_OPTIONS, COMMON_OPTIONS},
    .run = run_report,
};
