/* One version's coverage while it is gathered. Numbers are given out as threads arrive, and mean
 * nothing until assemble.c sorts by name. */
#pragma once

#include "io/read/coverage/records.h"
#include "io/read/coverage/sites.h"
#include "io/read/oddities.h"
#include "io/read/reading.h"
#include "io/read/verdicts/verdicts.h"

/* What a reader accepts with a warning. Each kind makes one warning, however often it occurs. */
enum oddity { NEGATIVE_COUNT, ODD_FUNCTION, ODD_RECORD, BASELINE, ODDITY_KINDS };

/* The first and last of some names in byte order, which does not depend on the threads. */
struct name_range {
    char *first, *last;
};

/* What one test ran: a bit for each site. */
struct test_row {
    uint64_t *items;
    size_t count, capacity;
    bool is_reported;
    struct name_range names, places; /* that were matched to the test */
};

struct coverage {
    const struct reading *reading;
    struct verdicts verdicts;
    struct names part_names; /* for warnings: each part's path below the version's folder */

    pthread_mutex_t lock; /* guards the rest */
    struct records records;
    struct source_files sources;
    struct sites sites;
    VECTOR(uint64_t) checksums;
    struct name_set functions; /* source, first and last as bytes, then the name */
    struct test_row *rows;     /* one for each verdict */
    uint64_t row_bytes;
    struct oddities oddities[ODDITY_KINDS];
    struct name_set unknown_tests, warnings;
};

static inline void coverage_unlock(struct coverage **coverage)
{
    pthread_mutex_unlock(&(*coverage)->lock);
}

/* It is held for about a microsecond, and to sleep and wake takes far longer. */
static inline void coverage_lock(struct coverage *coverage)
{
    enum { TRIES = 2000 };
    for (int tries = 0; tries < TRIES; tries++)
        if (pthread_mutex_trylock(&coverage->lock) == 0)
            return;
    pthread_mutex_lock(&coverage->lock);
}

/* Declares `name`, and holds its lock to the end of the scope. */
#define LOCKED_COVERAGE(name, shared)                                      \
    SCOPED(coverage_unlock) struct coverage *name = (shared); /* NOLINT */ \
    coverage_lock(name)

/* Gives a site its number, new or old, and refuses a checksum that differs from its last one. */
MUST_CHECK culprit_status coverage_add_site(struct coverage *coverage, const struct site *site,
                                            uint64_t checksum, uint32_t *out, culprit_error *error);

/* Names the source files, and makes one site of those that differ only in their file's spelling. */
MUST_CHECK culprit_status coverage_join_sources(struct coverage *coverage,
                                                struct source_aliases *aliases,
                                                struct names *warnings, culprit_error *error);

/* Makes a row long enough for every site so far. */
MUST_CHECK culprit_status coverage_grow_row(struct coverage *coverage, struct test_row *row,
                                            culprit_error *error);

void coverage_release(struct coverage *coverage);
