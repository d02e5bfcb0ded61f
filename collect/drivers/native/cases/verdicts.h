/* Which cases of a command failed.
 *
 * A listener or a crash says so for certain. Otherwise there are only signs, such as a longjmp or a
 * count of failures, and a passing test may show some of them. So the project's own verdict comes
 * first: the signs only share out the blame for a program that has failed, and only the surest kind
 * that is present is used. A program that exits with 0 has failing cases only if they both count a
 * failure and print one. */
#pragma once

#include "collect/drivers/native/cases/replay.h"

/* Sets `failed` in the calls and the programs. False if the command has failed, and none of them is
 * to blame. */
bool judge_cases(struct replay *replay, const struct suite *suite, const struct test *command,
                 bool command_failed);

/* Whether a line has this name as a word of its own. */
bool mentions(struct span line, struct span name);
