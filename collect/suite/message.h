/* A failing test's message: the part of what it printed that says why, and how it ended. */
#pragma once

#include "collect/suite/outcome.h"

/* Before the name of a case whose fixture has failed. */
#define CMOCKA_ERROR "[  ERROR   ] "

/* Whether a line says that a test failed, or that one passed, in the words that test runners use.
 * A total such as "FAIL: 0" says neither. */
bool says_failed(struct span line);
bool says_passed(struct span line);

/* From its first line to its summary; empty if there is none. */
struct span find_sanitizer_report(struct span output);

/* Appends a sanitizer's report, or else the lines that tell of a failure, or else the last ones. */
void put_excerpt(struct buffer *out, struct span output);

/* Appends as many of the first lines as an excerpt has. */
void put_excerpt_start(struct buffer *out, struct span text);

/* Appends a line, unless the test exited with 0. `status` is as in an outcome. */
void put_ending(struct buffer *out, enum ending ending, int status);
