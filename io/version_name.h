/* How paths become the names of versions and programs. */
#pragma once

#include "base/text.h"

/* A path less the sfl/txt that GZoltar 1.7 puts at its end. */
struct span without_report_folders(struct span path);

/* What follows the last slash. */
struct span last_part(struct span path);

/* NAME if the version's name ends in NAME-digits, else its parent folder, else `otherwise`. */
struct span program_of_version(struct span name, struct span otherwise);

enum { BUG_NAME_BYTES = 256 };

/* Lang-37, for a version whose name ends like that or like Lang/37. Otherwise it is empty. */
struct span bug_of_version(char spare[BUG_NAME_BYTES], const char *version);

#define VERSION_MARK "{version}"

/* The pattern, with the version's name in place of each mark. A name with .. in it is refused. */
MUST_CHECK culprit_status path_for_version(char **out, const char *pattern, const char *version,
                                           culprit_error *error);
