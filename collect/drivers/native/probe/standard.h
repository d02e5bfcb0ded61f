/* libclang must read a source by the standard that its compiler does, and their defaults differ. */
#pragma once

#include "base/names.h"

/* Appends the -std flag of the compiler's default, unless the flags already choose a standard. */
MUST_CHECK culprit_status add_default_standard(struct names *flags, const char *compiler,
                                               bool is_cxx, const char *scratch,
                                               culprit_error *error);
