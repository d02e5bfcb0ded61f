/* CTest's ENVIRONMENT_MODIFICATION. */
#pragma once

#include "base/names.h"

/* Appends to a test's variables what each NAME=OPERATION:VALUE makes of them. */
MUST_CHECK bool modify_environment(struct names *variables, const struct names *modifications);
