/* The plots that a study is asked to write, each as KIND=FILE. */
#pragma once

#include "study/study.h"

struct plot_request {
    unsigned kind; /* among the study's own */
    const char *path;
};

struct plot_requests {
    VECTOR(struct plot_request) all;
};

/* Bars separate the kinds. `table_path` is where the study's table goes, or NULL. */
MUST_CHECK culprit_status plot_requests_take(struct plot_requests *requests, struct study *study,
                                             culprit_list given, const char *kinds,
                                             const char *table_path);
