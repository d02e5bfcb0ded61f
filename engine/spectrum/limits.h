/* What culprit refuses to exceed. docs/limits.md lists these for users. */
#pragma once

#include "base/memory.h"

#define TESTS_MAX 100000000u
#define COMPONENTS_MAX 100000000u
#define CELLS_MAX ((uint64_t)100000000000000)
#define FAULT_PLACES_MAX 1000000u
#define NAME_BYTES_MAX (64 * KIB)
#define NAME_LIST_BYTES_MAX (2 * GIB) /* all of one version's names of one kind */
#define VERSIONS_MAX 10000000u
#define THREADS_MAX 1024u

/* Of a message with its stack, in a report of tests. The rest is not kept. */
#define FAILURE_BYTES_MAX ((size_t)32 << 10)
