/* What a job says of its tests once they have run, and of the code that it left out. */
#pragma once

#include "collect/strategies/subject.h"

/* Notes the counts, and warns of flaky tests and of failures that coverage cannot speak for. */
void sum_up_tests(const struct subject *subject, const struct outcomes *outcomes);

/* Appends the names and messages of the first few tests that crashed, were stopped, or failed
 * before they ran any code. */
void put_abnormal_endings(struct buffer *out, const struct subject *subject,
                          const struct outcomes *outcomes);

void note_left_out(const struct build *build);
