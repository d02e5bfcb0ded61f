/* The CSV of eval's table of versions, read back as trials. */
#pragma once

#include "study/eval/trial.h"

struct saved_results;

/* Sets the experiment's techniques, views and repeats to those of the files. Its techniques have
 * only names, so it cannot be run. The cutoffs of its conventions say which figures are wanted. */
MUST_CHECK culprit_status results_read(struct saved_results **out, struct experiment *experiment,
                                       culprit_context *context, culprit_list paths,
                                       culprit_error *error);

/* They are measured, and in the versions' order. NULL after the last. */
const struct trial *results_trial(const struct saved_results *saved, size_t index);

/* As put_options() wrote them; empty for files from before they were recorded. */
const char *results_options(const struct saved_results *saved);

void results_free(struct saved_results *saved);
DEFINE_DROP(results, struct saved_results)
