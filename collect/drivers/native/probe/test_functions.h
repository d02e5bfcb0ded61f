/* Marks the cases of tests that have no listener: those of Unity, cmocka, Check and CUnit, and of a
 * home-made main.
 *
 * A case is a function that a framework registers by its name, or that is named like a test, or
 * that the harness calls with no arguments. So is each bare block of a main that has several. It
 * gets a variable that marks its entry, and whose cleanup marks its return. A longjmp skips that,
 * which is how most C frameworks show a failure. The others count failures, so the counters get
 * marks too, as do fixtures and the calls that skip a case. */
#pragma once

#include "collect/drivers/native/probe/unit.h"

/* Adds to the unit's marks. It must have been parsed. */
MUST_CHECK culprit_status mark_test_functions(struct unit *unit, culprit_error *error);
