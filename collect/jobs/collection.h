/* What `run` and `find` share: from their options to a store of spectra, and a ranking of it.
 *
 * The spectra always go through a store, so that ranking them is exactly what `rank` does. */
#pragma once

#include "collect/jobs/review.h"
#include "collect/jobs/setup.h"
#include "collect/project/changes.h"
#include "collect/strategies/mutation/repair.h"
#include "engine/spectrum/zoom.h"
#include "study/techniques.h"

struct collection {
    const struct run_options *options; /* set by the caller */
    culprit_input input;               /* less the filters that choose what is probed */
    struct study study; /* of the store, for checking the options and for the report */
    struct zooming zooming;
    unsigned criteria;
    bool mutates;
    struct budget budget;
    struct changes changes;
    struct techniques techniques;

    struct setup setup;
    struct subject subject;
    struct review review;
    char *name, *store;
    char *root; /* the folder that the components' names start from */
    culprit_writer *writer;
    struct repair_search search;
};

/* Builds, tests, mutates if the method does, and writes the store and any report. */
MUST_CHECK culprit_status collection_run(struct collection *job, culprit_context *context,
                                         culprit_error *error);

MUST_CHECK culprit_status collection_rank(struct collection *job,
                                          const culprit_rank_options *ranking,
                                          struct destination destination, culprit_error *error);

/* Says how many mutants were tried, if the method tries any. */
void collection_note_search(const struct collection *job, bool is_followed_by_diff);

void collection_release(struct collection *job);
