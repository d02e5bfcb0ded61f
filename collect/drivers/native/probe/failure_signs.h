/* Marks the places in test code that say that the running case has failed, or is skipped. */
#pragma once

#include "collect/drivers/native/probe/unit.h"

void mark_failure_signs(struct unit *unit, const struct node *body);
