/* The messages and stacks of failing tests, in the form of Defects4J's trigger_tests: "--- " and a
 * test's name, and then its lines. */
#pragma once

#include "engine/spectrum/spectrum.h"
#include "io/files/stream.h"

/* They replace any that the spectrum has. */
MUST_CHECK culprit_status failures_read(culprit_spectrum *spectrum, struct stream *stream,
                                        culprit_error *error);

/* A folder of such files, named like Lang-37 or Lang/trigger_tests/37. */
struct failure_folder;

/* The tree must outlive it. */
MUST_CHECK culprit_status failure_folder_open(struct failure_folder **out, struct tree *tree,
                                              const char *path, culprit_error *error);
void failure_folder_free(struct failure_folder *folder);
DEFINE_DROP(failure_folder, struct failure_folder)

/* The file for a version, or NULL. */
const struct file *failure_folder_find(const struct failure_folder *folder, const char *version);
