/* Building a program through the compiler wrapper. */
#pragma once

#include "collect/drivers/native/build/state.h"

/* The driver's `build`. */
MUST_CHECK culprit_status native_build(struct build **out, struct collector *collector,
                                       const struct recipe *recipe, const struct plan *plan,
                                       culprit_error *error);
