#include "cli/command.h"

static culprit_status run_rank(struct invocation *invocation)
{
    const culprit_rank_options options = chosen_ranking(invocation);
    return culprit_study_rank(NULL, invocation->context, &invocation->input, &options,
                              &invocation->output, invocation->error);
}

const struct command command_rank = {
    .name = "rank",
    .operands = "INPUT... [OPTIONS]",
    .summary = "list the most suspicious code",
    .details =
        "Ranks the components of each version, most suspicious first, by Ochiai unless -f says "
        "otherwise. ef and ep are the failing and passing tests that ran a component; nf and "
        "np are those that did not. Components that tie share a best and a worst rank.",
    .example = "siemens.h5 --select tcas/v1 -f ochiai,dstar2 --top 5",
    .options =
        (const enum option[]){RANKING_OPTIONS, OPTION_METHOD, METHOD_FILE_OPTIONS, OPTION_WIDE,
                              READING_OPTIONS, OPTION_COLUMNS, OPTION_OUTPUT, COMMON_OPTIONS},
    .run = run_rank,
};
