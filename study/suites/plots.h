/* The plots of suites. */
#pragma once

#include "study/plot_requests.h"
#include "study/suites/criteria.h"

/* The first three are in the order of enum figure. */
#define SUITES_PLOTS "te|fde|pi|coverage|faults|detection"

MUST_CHECK culprit_status write_suites_plot(const struct plot_request *request,
                                            const struct criteria_study *study,
                                            culprit_error *error);
