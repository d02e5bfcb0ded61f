/* What a Java source says of itself. */
#pragma once

#include "collect/drivers/agents/state.h"

/* Sets its package and its role. False if memory ran out. */
MUST_CHECK bool examine_java_source(struct source_file *source, const struct scope *scope,
                                    const char *path, struct span text);
