#pragma once

#include "study/techniques.h"

/* Fails unless it names a page or a workbook. NULL passes. */
MUST_CHECK culprit_status report_check_path(const char *path, culprit_error *error);

/* The report of one version. The study needs its source root, and no corpus. `first_formula` comes
 * before the usual ones, if the options name none. */
MUST_CHECK culprit_status report_version(const char *path, struct study *study,
                                         const culprit_report_options *options,
                                         const char *first_formula, culprit_spectrum *spectrum);
