/* The flags that a project keeps in a file, for those who run `culprit find` in it. */
#pragma once

#include "cli/options.h"

#define FLAGS_FILE ".culprit"

/* Adds those of the project that the arguments name, if it has the file. A flag that may repeat
 * counts in both places. Otherwise the command line wins. */
MUST_CHECK culprit_status take_flags_file(struct arguments *arguments, const enum option *allowed,
                                          culprit_error *error);
