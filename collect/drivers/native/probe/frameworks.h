/* Test frameworks, as they show in preprocessed source.
 *
 * GoogleTest, Catch2 and doctest tell a listener of each case and its verdict, so one of ours is
 * added to the tests (runtime/listeners/). The frameworks of C have none, and their test functions
 * are marked instead (test_functions.h). */
#pragma once

#include "collect/drivers/native/probe/unit.h"

/* Settles which of a unit's files are left out, by their paths and their use of frameworks. */
void assign_roles(struct unit *unit);

/* Appends the flags that include the headers which our listener needs and the unit lacks. */
MUST_CHECK bool add_listeners_headers(struct names *flags, const struct unit *unit);

/* Adds the listener, if it belongs in this unit, and lets the body of each case be passed over. */
MUST_CHECK culprit_status add_listener(struct unit *unit, culprit_error *error);

/* Whether a function or variable is one that a framework's macro has made. */
bool is_made_by_framework(const char *name);
