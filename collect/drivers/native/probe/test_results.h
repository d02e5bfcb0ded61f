/* How to read what a test function returns. */
#pragma once

#include "collect/drivers/native/probe/unit.h"
#include "collect/process/server/mark_log.h"

/* All that comes before its name. */
static inline struct span function_head(const struct source *source, const struct node *function)
{
    return source_span(source, function->start, function->name_start);
}

/* False for a constructor, and for a function that returns more than a verdict. */
bool find_result_kind(enum result_kind *kind, const struct unit *unit, const struct node *function);

/* What it returns when it passes. */
static inline int passing_result(enum result_kind kind)
{
    return kind == RESULT_TRUTH || kind == RESULT_LIKELY_TRUTH;
}
