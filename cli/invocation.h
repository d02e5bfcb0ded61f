/* One run of a command, and its flags as the library's options. */
#pragma once

#include "cli/cluster.h"

struct invocation {
    struct arguments arguments;
    culprit_context *context;
    struct cluster cluster;
    culprit_error *error;
    int exit_status; /* if the command succeeds */

    /* What most commands pass on as it is. */
    culprit_input input;
    culprit_techniques techniques;
    culprit_output output;
};

/* Fills those three, once the arguments and the cluster are known. */
void invocation_take_flags(struct invocation *invocation);

culprit_rank_options chosen_ranking(const struct invocation *invocation);
culprit_eval_options chosen_evaluation(const struct invocation *invocation);
culprit_report_options chosen_report(const struct invocation *invocation);
