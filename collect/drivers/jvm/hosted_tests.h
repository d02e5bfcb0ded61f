/* Running known test cases again, in a host where that gives what their own command would. */
#pragma once

#include "collect/drivers/jvm/host.h"

MUST_CHECK culprit_status jvm_run(struct outcomes *outcomes, const struct build *build,
                                  const struct test_batch *batch, culprit_error *error);
