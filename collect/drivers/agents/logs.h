/* Reading what the agents of one run have written. */
#pragma once

#include "collect/drivers/agents/cases.h"

/* How a run ended, for the cases that it left unfinished. */
struct run_end {
    enum ending stop_reason; /* ENDING_EXIT unless culprit stopped it */
    int wait_status;
};

MUST_CHECK culprit_status read_logs(struct cases *cases, struct agent_collector *collector,
                                    const char *folder, struct run_end end, culprit_error *error);
