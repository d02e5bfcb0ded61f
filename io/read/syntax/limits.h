/* Bounds on XML and JSON, so that a small file cannot take much memory. */
#pragma once

#include "base/memory.h"

/* The longest tag or value, and the deepest nesting. */
#define TOKEN_BYTES_MAX (4 * MIB)
enum { NESTING_MAX = 200 };

/* A longer record is parsed each time that it occurs. */
#define RECORD_BYTES_MAX (4 * MIB)
